package dev.tutti.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** The {@link Template} of the element-by-element kernels, which define the right answer. */
final class ScalarKernel extends Kernel {
  private static final Template CASE = Template.of(MethodHandles.lookup());
  private static final Class<?> HOME = CASE.home();
  private static final DataType TYPE = CASE.type();
  private static final ReduceOp OP = CASE.op();
  private static final int WIDTH = TYPE.bytes();

  /** Flipping the sign bit puts unsigned values in signed order. */
  private static final long ORDER_FLIP = CASE.unsigned() ? -1L << (WIDTH * Byte.SIZE - 1) : 0;

  @Override
  public void combine(
      Object left,
      long leftAt,
      MemorySegment right,
      long rightAt,
      Object out,
      long outAt,
      int bytes) {
    MemorySegment b = Native.cast(right);
    for (long i = 0; Loops.below(i, bytes); i += WIDTH) {
      storeAtHome(out, outAt + i, apply(loadAtHome(left, leftAt + i), load(b, rightAt + i)));
    }
  }

  private static long apply(long a, long b) {
    if (TYPE == DataType.FLOAT32) {
      return Float.floatToIntBits(
          Template.apply(OP, Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b)));
    }
    if (TYPE == DataType.FLOAT64) {
      return Double.doubleToLongBits(
          onDoubles(Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
    }
    return onIntegers(a, b);
  }

  private static double onDoubles(double a, double b) {
    if (OP == ReduceOp.AVERAGE) {
      return (a + b) / 2;
    }
    if (OP == ReduceOp.SUM) {
      return a + b;
    }
    if (OP == ReduceOp.PRODUCT) {
      return a * b;
    }
    return OP == ReduceOp.MIN ? Math.min(a, b) : Math.max(a, b);
  }

  private static long onIntegers(long a, long b) {
    if (OP == ReduceOp.SUM) {
      return a + b;
    }
    if (OP == ReduceOp.PRODUCT) {
      return a * b;
    }
    if (OP == ReduceOp.MIN) {
      return Math.min(a ^ ORDER_FLIP, b ^ ORDER_FLIP) ^ ORDER_FLIP;
    }
    if (OP == ReduceOp.MAX) {
      return Math.max(a ^ ORDER_FLIP, b ^ ORDER_FLIP) ^ ORDER_FLIP;
    }
    if (OP == ReduceOp.BIT_AND) {
      return a & b;
    }
    return OP == ReduceOp.BIT_OR ? a | b : a ^ b;
  }

  private static long loadAtHome(Object from, long at) {
    if (!HOME.isArray()) {
      return load(Template.view(HOME, from), at);
    }
    int index = (int) (at / WIDTH);
    if (TYPE == DataType.FLOAT32) {
      return Float.floatToRawIntBits(((float[]) from)[index]);
    }
    if (TYPE == DataType.FLOAT64) {
      return Double.doubleToRawLongBits(((double[]) from)[index]);
    }
    return TYPE == DataType.INT32 ? ((int[]) from)[index] : ((long[]) from)[index];
  }

  private static void storeAtHome(Object to, long at, long bits) {
    int index = (int) (at / WIDTH);
    if (!HOME.isArray()) {
      store(Template.view(HOME, to), at, bits);
    } else if (TYPE == DataType.FLOAT32) {
      ((float[]) to)[index] = Float.intBitsToFloat((int) bits);
    } else if (TYPE == DataType.FLOAT64) {
      ((double[]) to)[index] = Double.longBitsToDouble(bits);
    } else if (TYPE == DataType.INT32) {
      ((int[]) to)[index] = (int) bits;
    } else {
      ((long[]) to)[index] = bits;
    }
  }

  private static long load(MemorySegment from, long at) {
    return switch (WIDTH) {
      case 1 -> from.get(JAVA_BYTE, at);
      case 2 -> from.get(JAVA_SHORT_UNALIGNED, at);
      case 4 -> from.get(JAVA_INT_UNALIGNED, at);
      default -> from.get(JAVA_LONG_UNALIGNED, at);
    };
  }

  private static void store(MemorySegment to, long at, long bits) {
    switch (WIDTH) {
      case 1 -> to.set(JAVA_BYTE, at, (byte) bits);
      case 2 -> to.set(JAVA_SHORT_UNALIGNED, at, (short) bits);
      case 4 -> to.set(JAVA_INT_UNALIGNED, at, (int) bits);
      default -> to.set(JAVA_LONG_UNALIGNED, at, bits);
    }
  }
}
