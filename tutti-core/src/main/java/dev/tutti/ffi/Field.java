package dev.tutti.ffi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

/**
 * A member of a C struct, of 4 or 8 bytes. It carries its C names so that a test can compare it
 * with the header.
 */
public record Field(String struct, String name, int offset, int bytes) {
  /** A pointer, a size or a 64-bit integer. */
  public static Field word(String struct, String name, int offset) {
    return new Field(struct, name, offset, Long.BYTES);
  }

  /** An {@code int} or an enum. */
  public static Field integer(String struct, String name, int offset) {
    return new Field(struct, name, offset, Integer.BYTES);
  }

  public long of(long address) {
    return bytes == Long.BYTES ? CMemory.word(address + offset) : CMemory.integer(address + offset);
  }

  public void set(long address, long value) {
    if (bytes == Long.BYTES) {
      CMemory.setWord(address + offset, value);
    } else {
      CMemory.ALL.set(JAVA_INT_UNALIGNED, address + offset, (int) value);
    }
  }
}
