package dev.tutti.transfer;

import java.io.DataInputStream;
import java.io.IOException;

/**
 * The terms of a lease.
 *
 * @param listing the region as it truly is, whatever the metadata said
 * @param heapOffset where it lies in its agent's shared heap, or -1
 * @param key for the fabric, if one was named
 */
@SuppressWarnings("ArrayRecordComponent") // Grants are never compared.
record Grant(Listing listing, long address, long heapOffset, boolean hasKey, byte[] key) {
  byte[] encode() {
    return Codec.encode(
        out -> {
          listing.write(out);
          out.writeLong(address);
          out.writeLong(heapOffset);
          out.writeBoolean(hasKey);
          Codec.writeBytes(out, key);
        });
  }

  static Grant decode(byte[] bytes) throws IOException {
    DataInputStream in = Codec.reader(bytes);
    return new Grant(
        Listing.read(in), in.readLong(), in.readLong(), in.readBoolean(), Codec.readBytes(in));
  }
}
