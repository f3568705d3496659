package dev.tutti.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Tells the JIT that a segment is native. */
public final class Native {
  private static final Class<? extends MemorySegment> SEGMENT_CLASS = MemorySegment.NULL.getClass();

  /** Whether the JVM allows native calls without a warning. */
  private static final boolean MAY_CALL_C = Native.class.getModule().isNativeAccessEnabled();

  private static final long MIN_BULK_BYTES = 4 << 10;

  /** From this size on, the JVM's own copy goes around the cache on x86, which is faster still. */
  private static final long STREAMING_BYTES = 2560 << 10;

  private Native() {}

  /**
   * Returns the segment, cast to the class of native and mapped segments. Once any code in the JVM
   * has used heap segments, access without this cast is up to 20 times slower. It keeps every
   * check.
   */
  public static MemorySegment cast(MemorySegment segment) {
    return SEGMENT_CLASS.cast(segment);
  }

  /**
   * Copies between native segments. A fault in a mapped file would end the process if C met it, so
   * the JVM copies those.
   */
  public static void copy(
      MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
    MemorySegment source = cast(from);
    MemorySegment target = cast(to);
    if (bytes >= MIN_BULK_BYTES
        && bytes < STREAMING_BYTES
        && MAY_CALL_C
        && !source.isMapped()
        && !target.isMapped()) {
      BulkCopy.copy(source, fromAt, target, toAt, bytes);
    } else {
      MemorySegment.copy(source, fromAt, target, toAt, bytes);
    }
  }

  /** Views a mapping that cannot fault, and is open as long as an arena, as plain memory. */
  static MemorySegment asPlain(MemorySegment mapping, Arena arena) {
    return MAY_CALL_C
        ? MemorySegment.ofAddress(mapping.address()).reinterpret(mapping.byteSize(), arena, null)
        : mapping;
  }

  /** As {@link MemorySegment#isNative}, without a virtual call. */
  public static boolean is(Object segment) {
    return SEGMENT_CLASS.isInstance(segment);
  }
}
