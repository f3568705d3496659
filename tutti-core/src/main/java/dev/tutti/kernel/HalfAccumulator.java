package dev.tutti.kernel;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.lang.foreign.MemorySegment;

/**
 * Combines 16-bit floats in float32, a piece at a time. It works on arrays, since only there does
 * the JIT use the processor's own conversions. Operands may be any kind of segment, and each is
 * either in the 16-bit type or already <em>wide</em>.
 */
public final class HalfAccumulator {
  /** The most elements in a piece. Its arrays then stay in the first-level cache. */
  public static final int PIECE = 2048;

  private final Kernels kernels;
  private final Conversions conversions;
  private final short[] halves = new short[PIECE];
  private final short[] otherHalves = new short[PIECE];
  private final float[] sum = new float[PIECE];
  private final float[] term = new float[PIECE];

  private DataType type = DataType.FLOAT16;
  private int count;
  private boolean narrowed;

  public HalfAccumulator(Kernels kernels) {
    this.kernels = kernels;
    conversions = kernels.conversions();
  }

  /** Starts a piece with its first operand. */
  public void start(DataType halfType, int elements, MemorySegment from, long at, boolean wide) {
    type = halfType;
    count = elements;
    narrowed = false;
    load(from, at, wide, sum);
  }

  /**
   * Makes a whole piece from two operands that are not wide, in fewer passes, or returns false
   * having done nothing. The piece can then only be stored, and not wide.
   */
  public boolean finishPair(
      DataType halfType,
      ReduceOp op,
      int elements,
      MemorySegment left,
      long leftAt,
      MemorySegment right,
      long rightAt) {
    HalfPair pair = kernels.findPair(halfType, op);
    if (pair == null) {
      return false;
    }
    type = halfType;
    count = elements;
    MemorySegment.copy(left, JAVA_SHORT_UNALIGNED, leftAt, halves, 0, count);
    MemorySegment.copy(right, JAVA_SHORT_UNALIGNED, rightAt, otherHalves, 0, count);
    narrowed =
        pair.combine(
            halves, otherHalves, sum, Math.ceilDiv(count, HalfPair.GRAIN) * HalfPair.GRAIN);
    return true;
  }

  private void load(MemorySegment from, long at, boolean wide, float[] to) {
    if (wide) {
      MemorySegment.copy(from, JAVA_FLOAT_UNALIGNED, at, to, 0, count);
    } else {
      MemorySegment.copy(from, JAVA_SHORT_UNALIGNED, at, halves, 0, count);
      conversions.widen(type, halves, to, count);
    }
  }

  /** Combines the piece with another operand. An average adds. */
  @SuppressWarnings("ReferenceEquality") // The built-in operators are constants.
  public void combine(ReduceOp op, MemorySegment from, long at, boolean wide) {
    load(from, at, wide, term);
    if (op == ReduceOp.PRODUCT) {
      multiply(sum, term, count);
    } else if (op == ReduceOp.MIN) {
      keepLeast(sum, term, count);
    } else if (op == ReduceOp.MAX) {
      keepGreatest(sum, term, count);
    } else {
      add(sum, term, count);
    }
  }

  // Each loop is a method of its own, so that it is compiled with a profile of its own.

  private static void add(float[] left, float[] right, int count) {
    for (int i = 0; i < count; i++) {
      left[i] += right[i];
    }
  }

  private static void multiply(float[] left, float[] right, int count) {
    for (int i = 0; i < count; i++) {
      left[i] *= right[i];
    }
  }

  private static void keepLeast(float[] left, float[] right, int count) {
    for (int i = 0; i < count; i++) {
      left[i] = Math.min(left[i], right[i]);
    }
  }

  private static void keepGreatest(float[] left, float[] right, int count) {
    for (int i = 0; i < count; i++) {
      left[i] = Math.max(left[i], right[i]);
    }
  }

  public void divide(float divisor) {
    for (int i = 0; i < count; i++) {
      sum[i] /= divisor;
    }
  }

  /** Writes the piece as it is, or rounded to the nearest with ties to even. */
  public void store(MemorySegment to, long at, boolean wide) {
    if (wide) {
      MemorySegment.copy(sum, 0, to, JAVA_FLOAT_UNALIGNED, at, count);
      return;
    }
    if (!narrowed) {
      conversions.narrow(type, sum, halves, count);
      narrowed = true;
    }
    MemorySegment.copy(halves, 0, to, JAVA_SHORT_UNALIGNED, at, count);
  }
}
