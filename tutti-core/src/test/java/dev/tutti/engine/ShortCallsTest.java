package dev.tutti.engine;

import static dev.tutti.DataType.FLOAT32;
import static dev.tutti.DataType.INT32;
import static dev.tutti.ReduceOp.SUM;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.MismatchException;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

/** A call that is like an earlier one is checked as well. The conformance suite has its results. */
class ShortCallsTest {
  private static final int COUNT = 19;

  @Test
  void aPrecedentLetsNoBadArgumentThrough() {
    Tutti.runThreads(
        2,
        comm -> {
          Span both = Span.of(Arena.ofAuto().allocate(JAVA_FLOAT, 2 * COUNT), FLOAT32);
          Span in = both.slice(0, COUNT);
          Span out = both.slice(COUNT, COUNT);
          Span closed;
          try (Arena arena = Arena.ofConfined()) {
            closed = Span.of(arena.allocate(JAVA_FLOAT, COUNT), FLOAT32);
          }
          Span readOnly = Span.of(out.segment().asReadOnly(), FLOAT32);
          Span overlapping = both.slice(1, COUNT);
          Span shorter = out.slice(1, COUNT - 1);
          for (Span bad :
              new Span[] {closed, readOnly, overlapping, shorter, out.as(INT32), null}) {
            comm.allReduce(in, out, SUM);
            assertThatThrownBy(() -> comm.allReduce(in, bad, SUM))
                .isInstanceOf(IllegalArgumentException.class);
          }
        });
  }

  @Test
  void twoPrecedentsThatDifferAreAMismatch() {
    Tutti.runThreads(
        2,
        comm -> {
          comm.allReduce(new float[4], SUM);
          comm.allReduce(new int[4], SUM);
          Runnable call =
              comm.rank() == 0
                  ? () -> comm.allReduce(new float[4], SUM)
                  : () -> comm.allReduce(new int[4], SUM);

          assertThatThrownBy(call::run)
              .isInstanceOf(MismatchException.class)
              .hasMessageContainingAll("FLOAT32[4]", "INT32[4]");
        });
  }
}
