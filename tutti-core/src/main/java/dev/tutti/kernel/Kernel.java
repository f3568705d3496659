package dev.tutti.kernel;

import java.lang.foreign.MemorySegment;

/**
 * One operator on one type. Operands may have any alignment. An output may be one of the inputs,
 * but may not overlap one otherwise.
 *
 * <p>{@code left} and {@code out} are of the class that the kernel was made for: native segments,
 * one class of heap segments, or arrays. The other segments are native. Offsets are in bytes.
 */
public abstract class Kernel {
  Kernel() {}

  /** Writes {@code left op right} to {@code out}. */
  public abstract void combine(
      Object left,
      long leftAt,
      MemorySegment right,
      long rightAt,
      Object out,
      long outAt,
      int bytes);

  /**
   * Writes {@code left op right} to both {@code out} and {@code copy}, for as many of the first
   * bytes as it can do in one pass. Returns how many that was.
   */
  public int combineTwice(
      Object left,
      long leftAt,
      MemorySegment right,
      long rightAt,
      Object out,
      long outAt,
      MemorySegment copy,
      long copyAt,
      int bytes) {
    return 0;
  }
}
