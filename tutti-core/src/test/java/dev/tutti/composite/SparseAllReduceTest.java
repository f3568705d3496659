package dev.tutti.composite;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.SparseVector;
import dev.tutti.Tutti;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparseAllReduceTest {
  private static final float[] SPECIAL = {-0f, Float.NaN, Float.POSITIVE_INFINITY};

  final Tutti.Builder job = Tutti.builder();

  /** Unsorted entries among the first 50 elements, with repeats. Rank 1 has none. */
  private record Input(int rank) {
    long[] indices() {
      return new Random(rank).longs(rank == 1 ? 0 : 120, 0, 50).toArray();
    }

    float[] values() {
      Random random = new Random(~rank);
      float[] values = new float[indices().length];
      for (int i = 0; i < values.length; i++) {
        values[i] = i < 3 ? SPECIAL[i] : Math.scalb(random.nextFloat() - 0.5f, random.nextInt(9));
      }
      return values;
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void bothWaysGiveTheBitsOfALoopOverTheRanks(int ranks) {
    job.runThreads(
        ranks,
        comm -> {
          Input own = new Input(comm.rank());
          for (ReduceOp op : List.of(ReduceOp.SUM, ReduceOp.AVERAGE)) {
            for (int length : new int[] {51, 100_000}) {
              SparseVector sum =
                  comm.sparseAllReduce(length, own.indices(), Span.of(own.values()), op);
              float[] whole = new float[length];
              Arrays.fill(whole, 1);
              sum.copyTo(Span.of(whole));

              assertThat(sum.isDense()).isEqualTo(length == 51);
              assertThat(indicesOf(sum)).isSorted().doesNotHaveDuplicates();
              assertThat(whole).isEqualTo(reference(ranks, length, op));
            }
          }
        });
  }

  private static float[] reference(int ranks, int length, ReduceOp op) {
    float[] sum = new float[length];
    for (int rank = 0; rank < ranks; rank++) {
      long[] indices = new Input(rank).indices();
      float[] values = new Input(rank).values();
      float[] own = new float[50];
      IntStream.range(0, indices.length).forEach(i -> own[(int) indices[i]] += values[i]);
      IntStream.range(0, own.length).forEach(i -> sum[i] += own[i]);
    }
    IntStream.range(0, 50).forEach(i -> sum[i] /= op.equals(ReduceOp.SUM) ? 1 : ranks);
    return sum;
  }

  private static long[] indicesOf(SparseVector vector) {
    return IntStream.range(0, vector.count()).mapToLong(vector::index).toArray();
  }

  @Test
  void turnsDenseWhenSparseInputsFillTheResult() {
    int ranks = 12;
    job.runThreads(
        ranks,
        comm -> {
          long[] indices = LongStream.range(0, 10).map(i -> 33 * i + comm.rank()).toArray();
          int[] values = Arrays.stream(indices).mapToInt(index -> (int) index).toArray();
          SparseVector sum = comm.sparseAllReduce(330, indices, Span.of(values), ReduceOp.SUM);

          assertThat(sum.isDense()).isTrue();
          assertThat(sum.values().segment().toArray(JAVA_INT))
              .isEqualTo(IntStream.range(0, 330).map(i -> i % 33 < ranks ? i : 0).toArray());
        });
  }

  @Test
  void takesAnyLength() {
    job.runThreads(
        3,
        comm -> {
          long[] ends = {Long.MAX_VALUE - 1, comm.rank()};
          SparseVector huge =
              comm.sparseAllReduce(Long.MAX_VALUE, ends, Span.of(new long[] {1, 5}), ReduceOp.SUM);
          assertThat(indicesOf(huge)).containsExactly(0, 1, 2, Long.MAX_VALUE - 1);
          assertThat(huge.values().segment().toArray(JAVA_LONG)).containsExactly(5, 5, 5, 3);

          Span own = Span.of(new double[] {comm.rank()});
          SparseVector tiny = comm.sparseAllReduce(1, new long[1], own, ReduceOp.AVERAGE);
          assertThat(tiny.values().segment().toArray(JAVA_DOUBLE)).containsExactly(1);

          assertThat(sumOfNothing(comm, 0).count()).isZero();
          assertThat(sumOfNothing(comm, 9).count()).isZero();
        });
  }

  private static SparseVector sumOfNothing(Communicator comm, long length) {
    return comm.sparseAllReduce(length, new long[0], Span.of(new float[0]), ReduceOp.SUM);
  }

  @Test
  void lengthsThatDifferAreAMismatch() {
    job.runThreads(
        2,
        comm ->
            assertThatThrownBy(() -> sumOfNothing(comm, 10 + comm.rank()))
                .isInstanceOf(MismatchException.class)
                .hasMessageContainingAll("FLOAT32[10]", "FLOAT32[11]"));
  }

  @Test
  void aRejectedCallCounts() {
    job.runThreads(
        2,
        comm -> {
          Span one = Span.of(new float[1]);
          List<ThrowingCallable> bad =
              List.of(
                  () -> comm.sparseAllReduce(5, new long[] {5}, one, ReduceOp.SUM),
                  () -> comm.sparseAllReduce(5, new long[] {-1}, one, ReduceOp.SUM),
                  () -> comm.sparseAllReduce(5, new long[2], one, ReduceOp.SUM),
                  () -> comm.sparseAllReduce(5, new long[1], one, ReduceOp.MAX),
                  () -> comm.sparseAllReduce(5, new long[1], Span.of(new short[1]), ReduceOp.SUM),
                  () -> sumOfNothing(comm, -1));
          for (ThrowingCallable call : bad) {
            assertThatThrownBy(call)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("sparseAllReduce on rank " + comm.rank());
          }
          assertThat(sumOfNothing(comm, 5).length()).isEqualTo(5);

          if (comm.rank() == 1) {
            assertThatThrownBy(bad.getFirst()).hasMessageContaining("indices[0] is 5");
          }
          assertThatThrownBy(() -> sumOfNothing(comm, 5)).isInstanceOf(MismatchException.class);
        });
  }
}
