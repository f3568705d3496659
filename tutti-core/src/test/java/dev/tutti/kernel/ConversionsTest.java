package dev.tutti.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.DataType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConversionsTest {
  private static final int VALUES = 1 << 16;
  private static final List<Conversions> BOTH =
      List.of(Kernels.SCALAR.conversions(), Kernels.BEST.conversions());

  private final Arena arena = Arena.ofAuto();

  private static float valueOf(DataType type, int bits) {
    return type == DataType.FLOAT16
        ? Float.float16ToFloat((short) bits)
        : Float.intBitsToFloat(bits << 16);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void everyValueWidensExactly(DataType type) {
    short[] halves = new short[VALUES];
    float[] expected = new float[VALUES];
    for (int bits = 0; bits < VALUES; bits++) {
      halves[bits] = (short) bits;
      expected[bits] = valueOf(type, bits);
    }
    for (Conversions conversions : BOTH) {
      float[] floats = new float[VALUES];
      conversions.widen(type, halves, floats, VALUES - 1);
      assertThat(Arrays.mismatch(floats, expected)).isEqualTo(VALUES - 1);
    }
  }

  /** Rounding can only go wrong at a value, or at or beside the midpoint of two. */
  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void everyBoundaryNarrowsToTheNearestWithTiesToEven(DataType type) {
    int infinity = type == DataType.FLOAT16 ? 0x7c00 : 0x7f80;
    int nan = type == DataType.FLOAT16 ? Conversions.FLOAT16_NAN : Conversions.BFLOAT16_NAN;
    float[] floats = new float[8 * infinity + 4];
    short[] expected = new short[floats.length];
    float[] special = {
      Float.NaN, Float.intBitsToFloat(-1), Float.MAX_VALUE, Float.POSITIVE_INFINITY
    };
    int count = 0;
    for (float each : special) {
      floats[count] = each;
      expected[count++] = (short) (Float.isNaN(each) ? nan : infinity);
    }
    for (int bits = 0; bits < infinity; bits++) {
      float low = valueOf(type, bits);
      float step =
          bits + 1 < infinity ? valueOf(type, bits + 1) - low : low - valueOf(type, bits - 1);
      float middle = low + step / 2;
      float[] inputs = {low, Math.nextDown(middle), middle, Math.nextUp(middle)};
      int[] outputs = {bits, bits, bits + bits % 2, bits + 1};
      for (int index = 0; index < 8; index++) {
        floats[count] = index < 4 ? inputs[index] : -inputs[index - 4];
        expected[count++] = (short) (outputs[index % 4] | (index < 4 ? 0 : 0x8000));
      }
    }
    for (Conversions conversions : BOTH) {
      short[] halves = new short[count];
      conversions.narrow(type, floats, halves, count);
      assertThat(Arrays.mismatch(halves, expected)).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT32", "FLOAT64"})
  void divisionAgreesAtEveryLength(DataType type) {
    double[] values = new Random(1).doubles(50).toArray();
    for (int count = 0; count < values.length; count++) {
      List<byte[]> results = new ArrayList<>();
      for (Conversions conversions : BOTH) {
        MemorySegment memory = arena.allocateFrom(ValueLayout.JAVA_DOUBLE, values);
        conversions.divide(type, memory, 8, count, 7);
        results.add(memory.toArray(JAVA_BYTE));
      }
      assertThat(results.getLast()).isEqualTo(results.getFirst());
    }
  }
}
