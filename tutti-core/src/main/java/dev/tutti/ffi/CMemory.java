package dev.tutti.ffi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Memory at the addresses that C libraries take and give. */
public final class CMemory {
  /** More than any struct that is filled in here. Later versions of a library may read further. */
  public static final int STRUCT_BYTES = 512;

  static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private CMemory() {}

  /** Returns the address of zeroed room for a struct, or for a function's result. */
  public static long struct(Arena arena) {
    return arena.allocate(STRUCT_BYTES, Long.BYTES).address();
  }

  public static long word(long address) {
    return ALL.get(JAVA_LONG_UNALIGNED, address);
  }

  public static void setWord(long address, long value) {
    ALL.set(JAVA_LONG_UNALIGNED, address, value);
  }

  public static int integer(long address) {
    return ALL.get(JAVA_INT_UNALIGNED, address);
  }

  /** Returns a C string, or nothing for a null pointer. */
  public static String string(long address) {
    return address == 0 ? "" : ALL.getString(address);
  }

  public static byte[] bytes(long address, long count) {
    return ALL.asSlice(address, count).toArray(JAVA_BYTE);
  }

  /** Frees what a C library has allocated for its caller. */
  public static void free(long address) {
    CLibrary.LIBC.function("free").call(address);
  }

  /** Returns the address of a copy that the C library will free. */
  public static long duplicate(String text) {
    try (Arena arena = Arena.ofConfined()) {
      return CLibrary.LIBC.function("strdup").call(arena.allocateFrom(text).address());
    }
  }
}
