package dev.tutti.composite;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManySpansTest {

  final Tutti.Builder job = Tutti.builder();

  @Test
  void reducesSpansOfAnySizeTypeAndMemory() {
    int[] counts = {3, 0, 70_000, 60_000, 1, 60_000, 60_000, 60_000, 60_000, 5, 9};
    job.runThreads(
        3,
        comm -> {
          try (Arena arena = Arena.ofConfined()) {
            double[] doubles = {comm.rank(), 0.5};
            byte[] bytes = {1, 2, 3};
            List<Span> spans = new ArrayList<>();
            for (int i = 0; i < counts.length; i++) {
              int[] values = IntStream.range(i, i + counts[i]).map(v -> v << comm.rank()).toArray();
              spans.add(
                  (i + comm.rank()) % 2 == 0
                      ? Span.of(values)
                      : Span.of(arena.allocateFrom(JAVA_INT, values), DataType.INT32));
            }
            spans.addAll(List.of(Span.of(doubles), Span.of(bytes)));

            comm.allReduce(spans, ReduceOp.SUM);

            for (int i = 0; i < counts.length; i++) {
              assertThat(spans.get(i).segment().toArray(JAVA_INT))
                  .isEqualTo(IntStream.range(i, i + counts[i]).map(v -> 7 * v).toArray());
            }
            assertThat(doubles).containsExactly(3, 1.5);
            assertThat(bytes).containsExactly(3, 6, 9);
          }
        });
  }

  @Test
  void spansThatAreCutDifferentlyAreAMismatch() {
    job.runThreads(
        2,
        comm -> {
          List<Span> spans =
              List.of(Span.of(new int[1 + comm.rank()]), Span.of(new int[2 - comm.rank()]));
          assertThatThrownBy(() -> comm.allReduce(spans, ReduceOp.SUM))
              .isInstanceOf(MismatchException.class)
              .hasMessageContaining("2 spans, layout");
        });
  }

  @Test
  void aBadArgumentOnEveryRankChangesNothing() {
    job.runThreads(
        2,
        comm -> {
          float[] floats = {1, 2, 3};
          Span good = Span.of(floats);
          Span readOnly = Span.of(Span.of(new float[1]).segment().asReadOnly(), DataType.FLOAT32);
          for (Span bad : Arrays.asList(null, good.slice(2, 1), readOnly, Span.of(new int[1]))) {
            assertThatThrownBy(() -> comm.allReduce(Arrays.asList(good, bad), ReduceOp.AVERAGE))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("allReduce on rank " + comm.rank(), "span 1");
          }
          comm.allReduce(List.of(good.slice(1, 2), good.slice(0, 1)), ReduceOp.SUM);
          assertThat(floats).containsExactly(2, 4, 6);
        });
  }

  @Test
  void aRejectedCallNeverPairsWithALaterOne() {
    job.runThreads(
        2,
        comm -> {
          Span span = Span.of(new int[4]);
          if (comm.rank() == 0) {
            assertThatThrownBy(() -> comm.allReduce(List.of(span, span), ReduceOp.SUM))
                .isInstanceOf(IllegalArgumentException.class);
          }
          assertThatThrownBy(() -> comm.allReduce(List.of(span), ReduceOp.SUM))
              .isInstanceOf(MismatchException.class)
              .hasMessageContaining("with a bad argument");
        });
  }
}
