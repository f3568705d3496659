package dev.tutti.kernel;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.tutti.DataType;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;

/**
 * What a floating-point reduction does before and after it combines, element by element. Counts are
 * in elements.
 */
public class Conversions {
  static final short FLOAT16_INFINITY = 0x7c00;
  static final short FLOAT16_NAN = 0x7e00;
  static final int BFLOAT16_NAN = 0x7fc0;

  Conversions() {}

  /** Turns FLOAT16 or BFLOAT16 into float32, which is exact. */
  final void widen(DataType type, short[] from, float[] to, int count) {
    if (type == DataType.FLOAT16) {
      widenFloat16(from, to, count);
    } else {
      widenBfloat16(from, to, 0, count);
    }
  }

  /** Rounds float32 to the nearest FLOAT16 or BFLOAT16, ties to even, with one NaN for all. */
  final void narrow(DataType type, float[] from, short[] to, int count) {
    if (type == DataType.FLOAT16) {
      narrowFloat16(from, to, count);
      unifyFloat16Nans(to, 0, count);
    } else {
      narrowBfloat16(from, to, 0, count);
    }
  }

  // The JIT turns these two loops into vector instructions by itself.

  private static void widenFloat16(short[] from, float[] to, int count) {
    for (int i = 0; i < count; i++) {
      to[i] = Float.float16ToFloat(from[i]);
    }
  }

  private static void narrowFloat16(float[] from, short[] to, int count) {
    for (int i = 0; i < count; i++) {
      to[i] = Float.floatToFloat16(from[i]);
    }
  }

  void unifyFloat16Nans(short[] values, int start, int end) {
    for (int i = start; i < end; i++) {
      if ((values[i] & Short.MAX_VALUE) > FLOAT16_INFINITY) {
        values[i] = FLOAT16_NAN;
      }
    }
  }

  void widenBfloat16(short[] from, float[] to, int start, int end) {
    for (int i = start; i < end; i++) {
      to[i] = Float.intBitsToFloat(from[i] << Short.SIZE);
    }
  }

  void narrowBfloat16(float[] from, short[] to, int start, int end) {
    for (int i = start; i < end; i++) {
      int bits = Float.floatToRawIntBits(from[i]);
      int odd = bits >>> Short.SIZE & 1;
      to[i] = (short) (Float.isNaN(from[i]) ? BFLOAT16_NAN : (bits + 0x7fff + odd) >>> Short.SIZE);
    }
  }

  /**
   * Divides native FLOAT32 or FLOAT64 elements in place. Their NaNs, being canonical, stay as they
   * are.
   */
  public void divide(DataType type, MemorySegment values, long at, int count, int divisor) {
    MemorySegment memory = Native.cast(values);
    if (type == DataType.FLOAT32) {
      for (long i = 0; Loops.below(i, count); i++) {
        long offset = at + i * Float.BYTES;
        memory.set(
            JAVA_FLOAT_UNALIGNED, offset, memory.get(JAVA_FLOAT_UNALIGNED, offset) / divisor);
      }
    } else {
      for (long i = 0; Loops.below(i, count); i++) {
        long offset = at + i * Double.BYTES;
        memory.set(
            JAVA_DOUBLE_UNALIGNED, offset, memory.get(JAVA_DOUBLE_UNALIGNED, offset) / divisor);
      }
    }
  }
}
