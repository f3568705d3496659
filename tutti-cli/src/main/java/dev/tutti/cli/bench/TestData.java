package dev.tutti.cli.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import java.lang.foreign.MemorySegment;

/**
 * Every rank's input as a function of its index, so that a rank can work out any result alone.
 * Floating-point inputs combine exactly in any order, so results compare bit for bit. Elements are
 * handled as their bits, in the low end of a long.
 *
 * @param divides false where an average may be made by scaling each input, as NCCL does
 */
record TestData(DataType type, ReduceOp op, int ranks, long seed, boolean divides) {
  /** These many factors of 2 or 1/2, times one below 128, stay within half precision. */
  private static final int SCALING_FACTORS = 8;

  /** Scaling rounds the reciprocal, the products and their sum, and dividing rounds once. */
  private static final int SCALED_AVERAGE_ULPS = 4;

  TestData(Trial trial, long seed) {
    this(trial.type, trial.op, trial.comm.size(), seed, trial.access.gpu() == null);
  }

  /** Sets a span to a rank's input from an index on. */
  void fill(Span span, int rank, long first) {
    MemorySegment memory = span.segment();
    for (long i = 0; i < span.count(); i++) {
      long bits = input(rank, first + i);
      switch (type.bytes()) {
        case 1 -> memory.setAtIndex(JAVA_BYTE, i, (byte) bits);
        case 2 -> memory.setAtIndex(JAVA_SHORT, i, (short) bits);
        case 4 -> memory.setAtIndex(JAVA_INT, i, (int) bits);
        default -> memory.setAtIndex(JAVA_LONG, i, bits);
      }
    }
  }

  boolean holds(Span span, long index, long bits) {
    MemorySegment memory = span.segment();
    long difference =
        switch (type.bytes()) {
          case 1 -> memory.getAtIndex(JAVA_BYTE, index) - (byte) bits;
          case 2 -> memory.getAtIndex(JAVA_SHORT, index) - (short) bits;
          case 4 -> (long) memory.getAtIndex(JAVA_INT, index) - (int) bits;
          default -> memory.getAtIndex(JAVA_LONG, index) - bits;
        };
    return difference == 0
        || (isRounded() && -SCALED_AVERAGE_ULPS <= difference && difference <= SCALED_AVERAGE_ULPS);
  }

  /** Scaling by a power of 2 is exact. */
  private boolean isRounded() {
    return !divides && op.equals(ReduceOp.AVERAGE) && Integer.bitCount(ranks) > 1;
  }

  long input(int rank, long index) {
    return type.isFloatingPoint() ? bitsOf(real(rank, index)) : integer(rank, index);
  }

  long reduced(long index) {
    return type.isFloatingPoint() ? bitsOf(reducedReal(index)) : reducedInteger(index);
  }

  private double reducedReal(long index) {
    double result = real(0, index);
    for (int rank = 1; rank < ranks; rank++) {
      double value = real(rank, index);
      result =
          op.equals(ReduceOp.PRODUCT)
              ? result * value
              : op.equals(ReduceOp.MIN)
                  ? Math.min(result, value)
                  : op.equals(ReduceOp.MAX) ? Math.max(result, value) : result + value;
    }
    return op.equals(ReduceOp.AVERAGE) ? result / ranks : result;
  }

  private long reducedInteger(long index) {
    long result = integer(0, index);
    for (int rank = 1; rank < ranks; rank++) {
      long value = integer(rank, index);
      result =
          op.equals(ReduceOp.PRODUCT)
              ? result * value
              : op.equals(ReduceOp.SUM)
                  ? result + value
                  : isBelow(value, result) == op.equals(ReduceOp.MIN) ? value : result;
    }
    return result;
  }

  private boolean isBelow(long left, long right) {
    int unused = Long.SIZE - Byte.SIZE * type.bytes();
    return switch (type) {
      case UINT8, UINT16, UINT32, UINT64 ->
          Long.compareUnsigned(left << unused, right << unused) < 0;
      default -> left << unused < right << unused;
    };
  }

  /** Factors are odd, or the product of many would wrap to zero. */
  private long integer(int rank, long index) {
    return random(rank, index) | (op.equals(ReduceOp.PRODUCT) ? 1 : 0);
  }

  private double real(int rank, long index) {
    long random = random(rank, index);
    long sign = random < 0 ? -1 : 1;
    if (!op.equals(ReduceOp.PRODUCT)) {
      // Whole numbers, few enough bits wide that any sum of them fits the significand.
      int rankBits = Integer.SIZE - Integer.numberOfLeadingZeros(ranks - 1);
      long magnitude = random & ((1L << Math.max(1, significandBits() - rankBits)) - 1);
      if (isRounded()) { // Two terms of one sign, or the error would have no such bound.
        return (rank + index) % ranks < 2 ? (double) (magnitude | 1) : 0;
      }
      return (double) (sign * magnitude);
    }
    long role = (rank + index) % ranks;
    double scale = role > SCALING_FACTORS ? 1 : (random & 1) == 0 ? 2 : 0.5;
    return sign * (role == 0 ? (double) ((random & 127) | 1) : scale);
  }

  private int significandBits() {
    return switch (type) {
      case BFLOAT16 -> 8;
      case FLOAT16 -> 11;
      case FLOAT32 -> Float.PRECISION;
      default -> Double.PRECISION;
    };
  }

  private long bitsOf(double value) {
    int single = Float.floatToRawIntBits((float) value);
    return switch (type) {
      case BFLOAT16 ->
          (single + 0x7fff + ((single >>> 16) & 1)) >>> 16; // To nearest, ties to even.
      case FLOAT16 -> Float.floatToFloat16((float) value);
      case FLOAT32 -> single;
      default -> Double.doubleToRawLongBits(value);
    };
  }

  /** SplitMix64's output at a position that no other rank or index shares. */
  private long random(int rank, long index) {
    long bits = ((seed << 48) + index * ranks + rank + 1) * 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }
}
