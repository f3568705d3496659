package dev.tutti.bootstrap;

import dev.tutti.store.Request;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * All the payloads of a round as one value, which rank 0 makes so that each other rank needs one
 * request and not one a peer. Each payload follows its length. The whole is deflated: a store sends
 * it to every rank, and payloads are much alike.
 */
final class Bundle {
  private static final int MAX_BYTES = Request.MAX_VALUE_BYTES;

  private Bundle() {}

  /** Returns a bundle, which is never empty. */
  static byte[] of(List<byte[]> payloads) throws IOException {
    long bytes = payloads.stream().mapToLong(each -> Integer.BYTES + (long) each.length).sum();
    ByteBuffer all = ByteBuffer.allocate(checked(bytes));
    payloads.forEach(each -> all.putInt(each.length).put(each));
    ByteArrayOutputStream bundle = new ByteArrayOutputStream();
    try (OutputStream deflating = new DeflaterOutputStream(bundle)) {
      deflating.write(all.array());
    }
    checked(bundle.size());
    return bundle.toByteArray();
  }

  private static int checked(long bytes) throws IOException {
    if (bytes > MAX_BYTES) {
      throw new IOException(
          "The ranks' payloads come to %d bytes, but a rendezvous carries at most %d"
              .formatted(bytes, MAX_BYTES));
    }
    return (int) bytes;
  }

  /** Returns the payloads of so many ranks. */
  static List<byte[]> split(byte[] bundle, int ranks) throws IOException {
    ByteBuffer all;
    try (InputStream inflating = new InflaterInputStream(new ByteArrayInputStream(bundle))) {
      all = ByteBuffer.wrap(inflating.readNBytes(MAX_BYTES));
    } catch (IOException e) {
      throw malformed(e);
    }
    List<byte[]> payloads = new ArrayList<>();
    while (payloads.size() < ranks) {
      int length = all.remaining() < Integer.BYTES ? -1 : all.getInt();
      if (length < 0 || length > all.remaining()) {
        throw malformed("that of rank " + payloads.size() + " is cut short");
      }
      payloads.add(new byte[length]);
      all.get(payloads.getLast());
    }
    return payloads;
  }

  private static IOException malformed(Object detail) {
    return new IOException(
        "The payloads from rank 0 are malformed (%s). Start all ranks with the same version of Tutti."
            .formatted(detail));
  }
}
