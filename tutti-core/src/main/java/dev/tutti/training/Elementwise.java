package dev.tutti.training;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.kernel.HalfAccumulator;
import dev.tutti.kernel.Kernel;
import dev.tutti.kernel.Kernels;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Local arithmetic on floating-point spans. Kernels want native memory and no 16-bit types, so the
 * work goes through pieces that stay in the first-level cache. Tutti has no kernels for devices, so
 * sums and products of their memory are made on a copy.
 */
final class Elementwise {
  private static final int PIECE = HalfAccumulator.PIECE;

  @FunctionalInterface
  private interface PieceWork {
    void run(
        long offset, int count, MemorySegment first, MemorySegment second, HalfAccumulator halves);
  }

  private Elementwise() {}

  /** Copies between {@code FLOAT32} and a 16-bit type, rounding to the nearest. */
  static void convert(Span from, Span to) {
    inPieces(
        to,
        (offset, count, piece, _, halves) -> {
          load(from, offset, count, piece, halves);
          store(piece, to, offset, count, halves);
        });
  }

  static void add(Span term, Span sum) {
    Memory.read(term, right -> Memory.update(sum, left -> addOnHost(right, left)));
  }

  private static void addOnHost(Span term, Span sum) {
    Kernel kernel = Kernels.BEST.accumulating(sum.type(), ReduceOp.SUM);
    int width = Kernels.accumulator(sum.type()).bytes();
    inPieces(
        sum,
        (offset, count, left, right, halves) -> {
          load(sum, offset, count, left, halves);
          load(term, offset, count, right, halves);
          kernel.combine(left, 0, right, 0, left, 0, count * width);
          store(left, sum, offset, count, halves);
        });
  }

  static void scale(Span values, double factor) {
    Memory.update(values, onHost -> scaleOnHost(onHost, factor));
  }

  private static void scaleOnHost(Span values, double factor) {
    inPieces(
        values,
        (offset, count, piece, _, halves) -> {
          load(values, offset, count, piece, halves);
          for (long i = 0; i < count; i++) {
            if (values.type() == DataType.FLOAT64) {
              piece.setAtIndex(JAVA_DOUBLE, i, piece.getAtIndex(JAVA_DOUBLE, i) * factor);
            } else {
              piece.setAtIndex(JAVA_FLOAT, i, (float) (piece.getAtIndex(JAVA_FLOAT, i) * factor));
            }
          }
          store(piece, values, offset, count, halves);
        });
  }

  private static void inPieces(Span span, PieceWork work) {
    try (Arena arena = Arena.ofConfined()) {
      long longest = Math.min(PIECE, span.count());
      MemorySegment first = arena.allocate(JAVA_DOUBLE, longest);
      MemorySegment second = arena.allocate(JAVA_DOUBLE, longest);
      HalfAccumulator halves = new HalfAccumulator(Kernels.BEST);
      for (long offset = 0; offset < span.count(); offset += PIECE) {
        work.run(offset, (int) Math.min(PIECE, span.count() - offset), first, second, halves);
      }
    }
  }

  /** Fills the start of a piece. 16-bit elements are widened. */
  private static void load(
      Span from, long offset, int count, MemorySegment piece, HalfAccumulator halves) {
    long width = from.type().bytes();
    if (width == Short.BYTES) {
      halves.start(from.type(), count, from.segment(), offset * width, false);
      halves.store(piece, 0, true);
    } else {
      MemorySegment.copy(from.segment(), offset * width, piece, 0, count * width);
    }
  }

  private static void store(
      MemorySegment piece, Span to, long offset, int count, HalfAccumulator halves) {
    long width = to.type().bytes();
    if (width == Short.BYTES) {
      halves.start(to.type(), count, piece, 0, true);
      halves.store(to.segment(), offset * width, false);
    } else {
      MemorySegment.copy(piece, 0, to.segment(), offset * width, count * width);
    }
  }
}
