package dev.tutti.kernel;

import static jdk.incubator.vector.VectorOperators.GE;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.I2S;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.LT;
import static jdk.incubator.vector.VectorOperators.S2I;

import dev.tutti.DataType;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** {@link Conversions} on the Vector API, which has no 16-bit floats, so they are done on bits. */
final class VectorConversions extends Conversions {
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Short> SHORTS =
      VectorSpecies.of(short.class, VectorShape.forBitSize(INTS.vectorBitSize() / 2));
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;
  private static final int LANES = INTS.length();
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();

  private static final int INFINITY = 0x7f800000;
  private static final int FLOAT16_INFINITY = 0x7c00;

  /** How many more fraction bits float32 has than float16. */
  private static final int EXTRA_BITS = 13;

  /** The difference of the two exponent biases, in a float32's exponent field. */
  private static final int REBIAS = (127 - 15) << 23;

  private static final float FLOAT16_MIN_NORMAL = 0x1p-14f;
  private static final int MIN_NORMAL_BITS = Float.floatToRawIntBits(FLOAT16_MIN_NORMAL);

  /** One unit in this number's last place is float16's smallest step, so adding it rounds. */
  private static final float SUBNORMAL_ROUNDER = 0.5f;

  private static final int ROUNDER_BITS = Float.floatToRawIntBits(SUBNORMAL_ROUNDER);

  @Override
  public void widen(
      DataType type, MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    int body = count & -LANES;
    if (type == DataType.FLOAT16) {
      widenFloat16(from, fromAt, to, toAt, body);
    } else {
      widenBfloat16(from, fromAt, to, toAt, body);
    }
    super.widen(type, from, fromAt + 2L * body, to, toAt + 4L * body, count - body);
  }

  @Override
  public void narrow(
      DataType type, MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    int body = count & -LANES;
    if (type == DataType.FLOAT16) {
      narrowFloat16(from, fromAt, to, toAt, body);
    } else {
      narrowBfloat16(from, fromAt, to, toAt, body);
    }
    super.narrow(type, from, fromAt + 4L * body, to, toAt + 2L * body, count - body);
  }

  @Override
  public void divide(DataType type, MemorySegment values, long at, int count, int divisor) {
    int bodyBytes = (count * type.bytes()) & -INTS.vectorByteSize();
    if (type == DataType.FLOAT32) {
      divideFloats(values, at, bodyBytes, divisor);
    } else {
      divideDoubles(values, at, bodyBytes, divisor);
    }
    super.divide(type, values, at + bodyBytes, count - bodyBytes / type.bytes(), divisor);
  }

  private static void widenBfloat16(
      MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    MemorySegment source = Native.cast(from);
    MemorySegment target = Native.cast(to);
    for (long i = 0; Loops.below(i, count); i += LANES) {
      ShortVector halves = ShortVector.fromMemorySegment(SHORTS, source, fromAt + 2 * i, ORDER);
      IntVector bits = (IntVector) halves.convertShape(S2I, INTS, 0);
      bits.lanewise(LSHL, Short.SIZE).intoMemorySegment(target, toAt + 4 * i, ORDER);
    }
  }

  private static void widenFloat16(
      MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    MemorySegment source = Native.cast(from);
    MemorySegment target = Native.cast(to);
    for (long i = 0; Loops.below(i, count); i += LANES) {
      ShortVector halves = ShortVector.fromMemorySegment(SHORTS, source, fromAt + 2 * i, ORDER);
      IntVector bits = (IntVector) halves.convertShape(S2I, INTS, 0);
      IntVector normal = bits.and(0x7fff).lanewise(LSHL, EXTRA_BITS).add(REBIAS);
      // A subnormal, read as if it had the least exponent and a leading one, is too big by that
      // one.
      IntVector subnormal =
          normal.add(1 << 23).reinterpretAsFloats().sub(FLOAT16_MIN_NORMAL).reinterpretAsInts();
      normal
          .blend(subnormal, normal.compare(LT, MIN_NORMAL_BITS))
          .blend(normal.or(INFINITY), normal.compare(GE, (FLOAT16_INFINITY << EXTRA_BITS) + REBIAS))
          .or(bits.and(Integer.MIN_VALUE))
          .intoMemorySegment(target, toAt + 4 * i, ORDER);
    }
  }

  private static void narrowBfloat16(
      MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    MemorySegment source = Native.cast(from);
    MemorySegment target = Native.cast(to);
    for (long i = 0; Loops.below(i, count); i += LANES) {
      IntVector bits = IntVector.fromMemorySegment(INTS, source, fromAt + 4 * i, ORDER);
      IntVector rounded =
          bits.add(bits.lanewise(LSHR, Short.SIZE).and(1))
              .add(0x7fff)
              .lanewise(LSHR, Short.SIZE)
              .blend(BFLOAT16_NAN, bits.and(Integer.MAX_VALUE).compare(GT, INFINITY));
      ((ShortVector) rounded.convertShape(I2S, SHORTS, 0))
          .intoMemorySegment(target, toAt + 2 * i, ORDER);
    }
  }

  private static void narrowFloat16(
      MemorySegment from, long fromAt, MemorySegment to, long toAt, int count) {
    MemorySegment source = Native.cast(from);
    MemorySegment target = Native.cast(to);
    for (long i = 0; Loops.below(i, count); i += LANES) {
      IntVector bits = IntVector.fromMemorySegment(INTS, source, fromAt + 4 * i, ORDER);
      IntVector size = bits.and(Integer.MAX_VALUE);
      IntVector subnormal =
          size.reinterpretAsFloats().add(SUBNORMAL_ROUNDER).reinterpretAsInts().sub(ROUNDER_BITS);
      IntVector rounded =
          size.add(size.lanewise(LSHR, EXTRA_BITS).and(1))
              .add((1 << (EXTRA_BITS - 1)) - 1 - REBIAS)
              .lanewise(LSHR, EXTRA_BITS)
              .min(FLOAT16_INFINITY)
              .blend(subnormal, size.compare(LT, MIN_NORMAL_BITS))
              .or(bits.lanewise(LSHR, Short.SIZE).and(0x8000))
              .blend(FLOAT16_NAN, size.compare(GT, INFINITY));
      ((ShortVector) rounded.convertShape(I2S, SHORTS, 0))
          .intoMemorySegment(target, toAt + 2 * i, ORDER);
    }
  }

  private static void divideFloats(MemorySegment values, long at, int bytes, float divisor) {
    MemorySegment memory = Native.cast(values);
    for (long i = 0; Loops.below(i, bytes); i += FLOATS.vectorByteSize()) {
      FloatVector.fromMemorySegment(FLOATS, memory, at + i, ORDER)
          .div(divisor)
          .intoMemorySegment(memory, at + i, ORDER);
    }
  }

  private static void divideDoubles(MemorySegment values, long at, int bytes, double divisor) {
    MemorySegment memory = Native.cast(values);
    for (long i = 0; Loops.below(i, bytes); i += DOUBLES.vectorByteSize()) {
      DoubleVector.fromMemorySegment(DOUBLES, memory, at + i, ORDER)
          .div(divisor)
          .intoMemorySegment(memory, at + i, ORDER);
    }
  }
}
