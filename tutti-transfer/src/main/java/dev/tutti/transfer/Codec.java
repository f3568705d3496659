package dev.tutti.transfer;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** The parts that metadata and control messages are made of. */
final class Codec {
  private static final int MAX_NAME_CHARS = 1024;

  /** Writes fields. */
  interface Encoder {
    void write(DataOutputStream out) throws IOException;
  }

  /** Reads one item. */
  interface Decoder<T> {
    T read(DataInputStream in) throws IOException;
  }

  private Codec() {}

  static String checkName(String name) {
    if (name.isEmpty() || name.length() > MAX_NAME_CHARS) {
      throw new IllegalArgumentException(
          "a name needs 1 to %d characters, not %d".formatted(MAX_NAME_CHARS, name.length()));
    }
    return name;
  }

  static byte[] encode(Encoder encoder) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      encoder.write(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static DataInputStream reader(byte[] bytes) {
    return new DataInputStream(new ByteArrayInputStream(bytes));
  }

  static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  static byte[] readBytes(DataInputStream in) throws IOException {
    return in.readNBytes(readCount(in));
  }

  static <T> List<T> readList(DataInputStream in, Decoder<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = readCount(in); left > 0; left--) {
      items.add(item.read(in));
    }
    return items;
  }

  private static int readCount(DataInputStream in) throws IOException {
    int count = in.readInt();
    if (count < 0 || count > in.available()) {
      throw new EOFException();
    }
    return count;
  }
}
