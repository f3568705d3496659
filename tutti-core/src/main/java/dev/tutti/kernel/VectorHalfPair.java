package dev.tutti.kernel;

import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.NE;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.lang.invoke.MethodHandles;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The {@link Template} of {@link HalfPair}. */
final class VectorHalfPair extends HalfPair {
  private static final Template CASE = Template.of(MethodHandles.lookup());
  private static final ReduceOp OP = CASE.op();
  private static final boolean HALVES = OP.equals(ReduceOp.AVERAGE);
  private static final VectorOperators.Binary OPERATOR = VectorOperator.of(CASE);
  private static final VectorSpecies<Short> SHORTS = ShortVector.SPECIES_PREFERRED;
  private static final int UPPER = 0xffff0000;
  private static final int NAN = Conversions.BFLOAT16_NAN << Short.SIZE;

  @Override
  boolean combine(short[] left, short[] right, float[] wide, int count) {
    if (CASE.type() == DataType.FLOAT16) {
      onFloat16(left, right, wide, count);
      return false;
    }
    onBfloat16(left, right, count);
    return true;
  }

  /**
   * The JIT vectorizes this itself, with conversions that the Vector API lacks. Rounding in the
   * same loop took twice as long.
   */
  private static void onFloat16(short[] left, short[] right, float[] wide, int count) {
    for (int i = 0; i < count; i++) {
      wide[i] = Template.apply(OP, Float.float16ToFloat(left[i]), Float.float16ToFloat(right[i]));
    }
  }

  /** Each int holds two elements, either of which is a float32 once it is in the upper half. */
  private static void onBfloat16(short[] left, short[] right, int count) {
    for (int i = 0; i < count; i += SHORTS.length()) {
      IntVector a = ShortVector.fromArray(SHORTS, left, i).reinterpretAsInts();
      IntVector b = ShortVector.fromArray(SHORTS, right, i).reinterpretAsInts();
      FloatVector upper =
          a.and(UPPER).reinterpretAsFloats().lanewise(OPERATOR, b.and(UPPER).reinterpretAsFloats());
      FloatVector lower =
          a.lanewise(LSHL, Short.SIZE)
              .reinterpretAsFloats()
              .lanewise(OPERATOR, b.lanewise(LSHL, Short.SIZE).reinterpretAsFloats());
      if (HALVES) {
        upper = upper.mul(0.5f);
        lower = lower.mul(0.5f);
      }
      IntVector high =
          upper.blend(Float.intBitsToFloat(NAN), upper.compare(NE, upper)).reinterpretAsInts();
      IntVector low =
          lower.blend(Float.intBitsToFloat(NAN), lower.compare(NE, lower)).reinterpretAsInts();
      high = high.add(high.lanewise(LSHR, Short.SIZE).and(1)).add(0x7fff);
      low = low.add(low.lanewise(LSHR, Short.SIZE).and(1)).add(0x7fff);
      high.and(UPPER).or(low.lanewise(LSHR, Short.SIZE)).reinterpretAsShorts().intoArray(left, i);
    }
  }
}
