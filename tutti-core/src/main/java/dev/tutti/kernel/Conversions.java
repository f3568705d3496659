package dev.tutti.kernel;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tutti.DataType;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;

/**
 * What a floating-point reduction does before and after it combines, element by element. Segments
 * are native, and counts are in elements.
 */
public class Conversions {
  static final int FLOAT16_NAN = 0x7e00;
  static final int BFLOAT16_NAN = 0x7fc0;

  Conversions() {}

  /** Turns FLOAT16 or BFLOAT16 into float32, which is exact. */
  public void widen(
      DataType type, MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    MemorySegment source = Native.cast(from);
    MemorySegment target = Native.cast(to);
    for (long i = 0; Loops.below(i, count); i++) {
      short bits = source.get(JAVA_SHORT_UNALIGNED, fromAt + i * Short.BYTES);
      float value =
          type == DataType.FLOAT16
              ? Float.float16ToFloat(bits)
              : Float.intBitsToFloat(bits << Short.SIZE);
      target.set(JAVA_FLOAT_UNALIGNED, toAt + i * Float.BYTES, value);
    }
  }

  /** Rounds float32 to the nearest FLOAT16 or BFLOAT16, ties to even. It may work in place. */
  public void narrow(
      DataType type, MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    MemorySegment source = Native.cast(from);
    MemorySegment target = Native.cast(to);
    for (long i = 0; Loops.below(i, count); i++) {
      float value = source.get(JAVA_FLOAT_UNALIGNED, fromAt + i * Float.BYTES);
      int bits = type == DataType.FLOAT16 ? toFloat16(value) : toBfloat16(value);
      target.set(JAVA_SHORT_UNALIGNED, toAt + i * Short.BYTES, (short) bits);
    }
  }

  /**
   * Divides FLOAT32 or FLOAT64 elements in place. Their NaNs, being canonical, stay as they are.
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

  private static int toFloat16(float value) {
    return Float.isNaN(value) ? FLOAT16_NAN : Float.floatToFloat16(value);
  }

  private static int toBfloat16(float value) {
    int bits = Float.floatToRawIntBits(value);
    int odd = bits >>> Short.SIZE & 1;
    return Float.isNaN(value) ? BFLOAT16_NAN : (bits + 0x7fff + odd) >>> Short.SIZE;
  }
}
