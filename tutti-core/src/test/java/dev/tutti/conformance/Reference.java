package dev.tutti.conformance;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.SplittableRandom;

/** Reductions done the plain way, on one thread, with none of the library's arithmetic. */
record Reference(DataType type, ReduceOp op, boolean small) {
  Reference(DataType type, ReduceOp op) {
    this(type, op, false);
  }

  /** Composes maps x -> ax + b of INT32, which does not commute. An item is a and then many b. */
  static ReduceOp composition(int width) {
    return ReduceOp.of(
        "composition",
        width,
        false,
        (left, right, items) -> {
          for (long item = 0; item < (long) items * width; item += width) {
            int factor = right.getAtIndex(JAVA_INT_UNALIGNED, item) | 1;
            for (long at = item; at < item + width; at++) {
              int own = left.getAtIndex(JAVA_INT_UNALIGNED, at);
              int value =
                  at == item
                      ? (own | 1) * factor
                      : own * factor + right.getAtIndex(JAVA_INT_UNALIGNED, at);
              left.setAtIndex(JAVA_INT_UNALIGNED, at, value);
            }
          }
        });
  }

  /**
   * Returns random elements. Floating-point ones combine exactly in float32, so any order gives the
   * same bits, but their sums overflow the precision of the 16-bit types unless they are small.
   */
  byte[] sample(long count, SplittableRandom random) {
    byte[] bytes = new byte[(int) count * type.bytes()];
    if (!type.isFloatingPoint()) {
      random.nextBytes(bytes);
      return bytes;
    }
    int largest = small ? 32 : type == DataType.BFLOAT16 ? 255 : 2047;
    for (ByteBuffer to = view(bytes); to.hasRemaining(); ) {
      boolean multiplies = op.equals(ReduceOp.PRODUCT);
      putReal(to, multiplies ? random.nextInt(-3, 4) : random.nextInt(-largest / 8, largest));
    }
    return bytes;
  }

  /** Combines the inputs in order. */
  byte[] reduce(List<byte[]> inputs) {
    byte[] result = inputs.getFirst().clone();
    if (op.combiner() != null) {
      int items = result.length / type.bytes() / op.itemWidth();
      for (byte[] input : inputs.subList(1, inputs.size())) {
        op.combiner().combine(MemorySegment.ofArray(result), MemorySegment.ofArray(input), items);
      }
      return result;
    }
    ByteBuffer[] from = inputs.stream().map(Reference::view).toArray(ByteBuffer[]::new);
    for (ByteBuffer to = view(result); to.hasRemaining(); ) {
      if (type.isFloatingPoint()) {
        putReal(to, reduceReals(from));
      } else {
        putInteger(to, reduceIntegers(from));
      }
    }
    return result;
  }

  private double reduceReals(ByteBuffer[] from) {
    double a = getReal(from[0]);
    for (int rank = 1; rank < from.length; rank++) {
      double b = getReal(from[rank]);
      a =
          switch (op.name()) {
            case "PRODUCT" -> a * b;
            case "MIN" -> Math.min(a, b);
            case "MAX" -> Math.max(a, b);
            default -> a + b;
          };
    }
    return op.equals(ReduceOp.AVERAGE) ? a / from.length : a;
  }

  private long reduceIntegers(ByteBuffer[] from) {
    boolean unsigned = type.name().startsWith("U");
    long a = getInteger(from[0]);
    for (int rank = 1; rank < from.length; rank++) {
      long b = getInteger(from[rank]);
      // Sign extension keeps the unsigned order.
      boolean less = unsigned ? Long.compareUnsigned(a, b) < 0 : a < b;
      a =
          switch (op.name()) {
            case "PRODUCT" -> a * b;
            case "MIN" -> less ? a : b;
            case "MAX" -> less ? b : a;
            case "BIT_AND" -> a & b;
            case "BIT_OR" -> a | b;
            case "BIT_XOR" -> a ^ b;
            default -> a + b;
          };
    }
    return a;
  }

  static ByteBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }

  private long getInteger(ByteBuffer from) {
    return switch (type.bytes()) {
      case 1 -> from.get();
      case 2 -> from.getShort();
      case 4 -> from.getInt();
      default -> from.getLong();
    };
  }

  private void putInteger(ByteBuffer to, long value) {
    switch (type.bytes()) {
      case 1 -> to.put((byte) value);
      case 2 -> to.putShort((short) value);
      case 4 -> to.putInt((int) value);
      default -> to.putLong(value);
    }
  }

  private double getReal(ByteBuffer from) {
    return switch (type) {
      case FLOAT16 -> Float.float16ToFloat(from.getShort());
      case BFLOAT16 -> Float.intBitsToFloat(from.getShort() << 16);
      case FLOAT32 -> from.getFloat();
      default -> from.getDouble();
    };
  }

  void putReal(ByteBuffer to, double value) {
    switch (type) {
      case FLOAT16 -> to.putShort(Float.floatToFloat16((float) value));
      case BFLOAT16 -> to.putShort(toBfloat16((float) value));
      case FLOAT32 -> to.putFloat((float) value);
      default -> to.putDouble(value);
    }
  }

  private static short toBfloat16(float value) {
    double step = Math.ulp(value) * 0x1p16;
    float rounded = Float.isFinite(value) ? (float) (Math.rint(value / step) * step) : value;
    return (short) (Float.floatToIntBits(rounded) >> 16);
  }
}
