package dev.tutti.cli.bench;

import dev.tutti.Span;
import dev.tutti.cli.bench.Trial.Piece;

/** Makes untimed calls on fresh data, and compares every element of their results. */
final class Checker {
  /** A NaN in every floating-point type, which no correct result is. */
  private static final byte UNWRITTEN = -1;

  /** Every rank makes the same checks, and so counts the same seeds. */
  private long seed;

  /** Makes one call, and returns how many elements of this rank's output are wrong. */
  long countWrong(Trial trial, Buffers spans, boolean queued) {
    TestData data = new TestData(trial, seed++);
    trial.access.fill(spans.out(), UNWRITTEN);
    trial.access.write(spans.in(), (window, first) -> data.fill(window, trial.comm.rank(), first));
    if (queued) {
      trial.start(spans).await();
    } else {
      trial.call(spans);
    }

    long wrong = 0;
    long offset = 0;
    for (Piece piece : trial.expectedOutput()) {
      wrong +=
          trial.access.count(
              spans.out().slice(offset, piece.count()),
              (window, first) -> countWrong(window, first, piece, data));
      offset += piece.count();
    }
    return wrong;
  }

  private static long countWrong(Span actual, long first, Piece piece, TestData data) {
    long wrong = 0;
    for (long i = 0; i < actual.count(); i++) {
      long index = piece.sourceOffset() + first + i;
      long expected =
          piece.source() == Piece.REDUCED ? data.reduced(index) : data.input(piece.source(), index);
      wrong += data.holds(actual, i, expected) ? 0 : 1;
    }
    return wrong;
  }
}
