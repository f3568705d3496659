package dev.tutti.kernel;

import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.I2S;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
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

/** {@link Conversions} on the Vector API, where the JIT would not use vectors by itself. */
final class VectorConversions extends Conversions {
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Short> SHORTS =
      VectorSpecies.of(short.class, VectorShape.forBitSize(INTS.vectorBitSize() / 2));
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;
  private static final int LANES = INTS.length();
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();

  private static final VectorSpecies<Short> MANY_SHORTS = ShortVector.SPECIES_PREFERRED;
  private static final int INFINITY = 0x7f800000;

  @Override
  void unifyFloat16Nans(short[] values, int start, int end) {
    int i = start;
    for (; i <= end - MANY_SHORTS.length(); i += MANY_SHORTS.length()) {
      ShortVector bits = ShortVector.fromArray(MANY_SHORTS, values, i);
      bits.blend(FLOAT16_NAN, bits.and(Short.MAX_VALUE).compare(GT, FLOAT16_INFINITY))
          .intoArray(values, i);
    }
    super.unifyFloat16Nans(values, i, end);
  }

  @Override
  void widenBfloat16(short[] from, float[] to, int start, int end) {
    int i = start;
    for (; i <= end - LANES; i += LANES) {
      IntVector bits =
          (IntVector) ShortVector.fromArray(SHORTS, from, i).convertShape(S2I, INTS, 0);
      bits.lanewise(LSHL, Short.SIZE).reinterpretAsFloats().intoArray(to, i);
    }
    super.widenBfloat16(from, to, i, end);
  }

  @Override
  void narrowBfloat16(float[] from, short[] to, int start, int end) {
    int i = start;
    for (; i <= end - LANES; i += LANES) {
      IntVector bits = FloatVector.fromArray(FLOATS, from, i).reinterpretAsInts();
      IntVector rounded =
          bits.add(bits.lanewise(LSHR, Short.SIZE).and(1))
              .add(0x7fff)
              .lanewise(LSHR, Short.SIZE)
              .blend(BFLOAT16_NAN, bits.and(Integer.MAX_VALUE).compare(GT, INFINITY));
      ((ShortVector) rounded.convertShape(I2S, SHORTS, 0)).intoArray(to, i);
    }
    super.narrowBfloat16(from, to, i, end);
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
