package dev.tutti.os;

import java.lang.foreign.MemorySegment;

/** Tells the JIT that a segment is native. */
public final class Native {
  private static final Class<? extends MemorySegment> SEGMENT_CLASS = MemorySegment.NULL.getClass();

  private Native() {}

  /**
   * Returns the segment, cast to the class of native and mapped segments. Once any code in the JVM
   * has used heap segments, access without this cast is up to 20 times slower. It keeps every
   * check.
   */
  public static MemorySegment cast(MemorySegment segment) {
    return SEGMENT_CLASS.cast(segment);
  }

  /** Copies between native segments. */
  public static void copy(
      MemorySegment from, long fromAt, MemorySegment to, long toAt, long bytes) {
    MemorySegment.copy(cast(from), fromAt, cast(to), toAt, bytes);
  }

  /** As {@link MemorySegment#isNative}, without a virtual call. */
  public static boolean is(Object segment) {
    return SEGMENT_CLASS.isInstance(segment);
  }
}
