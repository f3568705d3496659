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
  long countWrong(Trial trial, Buffers spans) {
    TestData data = new TestData(trial.type, trial.op, trial.comm.size(), seed++);
    spans.out().segment().fill(UNWRITTEN);
    data.fill(spans.in(), trial.comm.rank());
    trial.call(spans);

    long wrong = 0;
    long offset = 0;
    for (Piece piece : trial.expectedOutput()) {
      wrong += countWrong(spans.out().slice(offset, piece.count()), piece, data);
      offset += piece.count();
    }
    return wrong;
  }

  private static long countWrong(Span actual, Piece piece, TestData data) {
    long wrong = 0;
    for (long i = 0; i < piece.count(); i++) {
      long index = piece.sourceOffset() + i;
      long expected =
          piece.source() == Piece.REDUCED ? data.reduced(index) : data.input(piece.source(), index);
      wrong += data.holds(actual, i, expected) ? 0 : 1;
    }
    return wrong;
  }
}
