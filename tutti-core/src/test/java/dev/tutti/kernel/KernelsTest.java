package dev.tutti.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Vector kernels agree bit for bit with the scalar ones, and write nothing else. */
class KernelsTest {
  /** Above two of the widest vectors, a tail and an offset. */
  private static final int BYTES = 256;

  private static final int MAX_LENGTH_BYTES = 160;
  private static final long[] EDGES = {
    0, -1, Long.MIN_VALUE, Long.MAX_VALUE, 0x7ff0L << 48, 0xfff0L << 48, 0x7f800000_80000000L, 1
  };

  private final Random random = new Random(1);

  @ParameterizedTest
  @EnumSource(
      names = {"FLOAT16", "BFLOAT16"},
      mode = EnumSource.Mode.EXCLUDE)
  void everyOperatorOnNativeMemory(DataType type) {
    for (ReduceOp op : ReduceOp.BUILT_IN) {
      if (op.supports(type)) {
        compare(type, op, Arena.ofAuto().allocate(BYTES, 64));
      }
    }
  }

  @Test
  void everyClassOfMemory() {
    compare(DataType.FLOAT32, ReduceOp.SUM, new float[BYTES / 4]);
    compare(DataType.FLOAT64, ReduceOp.MIN, new double[BYTES / 8]);
    compare(DataType.INT32, ReduceOp.PRODUCT, new int[BYTES / 4]);
    compare(DataType.INT64, ReduceOp.MAX, new long[BYTES / 8]);
    compare(DataType.UINT8, ReduceOp.MAX, MemorySegment.ofArray(new byte[BYTES]));
    compare(DataType.INT16, ReduceOp.SUM, MemorySegment.ofArray(new short[BYTES / 2]));
    compare(DataType.UINT16, ReduceOp.MIN, MemorySegment.ofArray(new char[BYTES / 2]));
    compare(DataType.UINT32, ReduceOp.MAX, MemorySegment.ofArray(new int[BYTES / 4]));
    compare(DataType.FLOAT32, ReduceOp.AVERAGE, MemorySegment.ofArray(new float[BYTES / 4]));
    compare(DataType.INT64, ReduceOp.BIT_OR, MemorySegment.ofArray(new long[BYTES / 8]));
    compare(DataType.FLOAT64, ReduceOp.SUM, MemorySegment.ofArray(new double[BYTES / 8]));
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16"})
  void aPairOfHalvesGivesTheBitsOfTheLongWay(DataType type) {
    int count = HalfAccumulator.PIECE - 3;
    HalfAccumulator quick = new HalfAccumulator(Kernels.BEST);
    HalfAccumulator slow = new HalfAccumulator(Kernels.SCALAR);
    MemorySegment operands = MemorySegment.ofArray(new long[count]);
    short[] actual = new short[count];
    short[] expected = new short[count];
    for (ReduceOp op : ReduceOp.BUILT_IN.stream().filter(each -> each.supports(type)).toList()) {
      for (int round = 0; round < 20; round++) {
        operands.copyFrom(MemorySegment.ofArray(random.longs(count).toArray()));
        assertThat(quick.finishPair(type, op, count, operands, 0, operands, 2L * count)).isTrue();
        quick.store(MemorySegment.ofArray(actual), 0, false);
        slow.start(type, count, operands, 0, false);
        slow.combine(op, operands, 2L * count, false);
        slow.divide(op.equals(ReduceOp.AVERAGE) ? 2 : 1);
        slow.store(MemorySegment.ofArray(expected), 0, false);
        assertThat(actual).as("%s", op).isEqualTo(expected);
      }
    }
  }

  private static Kernel find(Kernels family, DataType type, ReduceOp op, Object home) {
    return op.equals(ReduceOp.AVERAGE)
        ? family.findMeanOfTwo(type, home)
        : family.findExact(type, op, home);
  }

  private void compare(DataType type, ReduceOp op, Object home) {
    assertThat(Kernels.BEST.usesVectors()).isTrue();
    Kernel vector = find(Kernels.BEST, type, op, home);
    Kernel scalar = find(Kernels.SCALAR, type, op, home);
    for (int bytes = 0; bytes <= MAX_LENGTH_BYTES; bytes += type.bytes()) {
      for (int at = 0; at < 64; at += type.bytes() == 1 ? 7 : type.bytes()) {
        long seed = random.nextLong();
        assertThat(outcome(vector, home, at, bytes, seed))
            .as("%s %s in %s: %d bytes at %d", op, type, home.getClass(), bytes, at)
            .isEqualTo(outcome(scalar, home, at, bytes, seed));
      }
    }
  }

  /** Combines random operands in place, in one of the two ways, and returns all the memory. */
  private static byte[][] outcome(Kernel kernel, Object home, int at, int bytes, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    MemorySegment own =
        switch (home) {
          case float[] array -> MemorySegment.ofArray(array);
          case double[] array -> MemorySegment.ofArray(array);
          case int[] array -> MemorySegment.ofArray(array);
          case long[] array -> MemorySegment.ofArray(array);
          default -> (MemorySegment) home;
        };
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment other = arena.allocate(2 * BYTES, 64);
      for (MemorySegment memory : List.of(own, other)) {
        for (int index = 0; index < BYTES / Long.BYTES; index++) {
          long bits =
              random.nextBoolean() ? random.nextLong() : EDGES[random.nextInt(EDGES.length)];
          memory.setAtIndex(ValueLayout.JAVA_LONG_UNALIGNED, index, bits);
        }
      }
      if (random.nextBoolean()) {
        kernel.combine(home, at, other, 64 - at, home, at, bytes);
      } else {
        int done =
            kernel.combineTwice(home, at, other, 64 - at, home, at, other, BYTES + at, bytes);
        kernel.combine(home, at + done, other, 64 - at + done, home, at + done, bytes - done);
        MemorySegment.copy(own, at + done, other, BYTES + at + done, bytes - done);
      }
      return new byte[][] {
        own.toArray(ValueLayout.JAVA_BYTE), other.toArray(ValueLayout.JAVA_BYTE)
      };
    }
  }
}
