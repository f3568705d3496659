package dev.tutti.training;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.kernel.Conversions;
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
  private static final int PIECE = 2048;
  private static final Conversions CONVERSIONS = Kernels.BEST.conversions();

  @FunctionalInterface
  private interface PieceWork {
    void run(long offset, int count, MemorySegment first, MemorySegment second);
  }

  private Elementwise() {}

  /** Copies between {@code FLOAT32} and a 16-bit type, rounding to the nearest. */
  static void convert(Span from, Span to) {
    inPieces(
        to,
        (offset, count, piece, _) -> {
          load(from, offset, count, piece);
          store(piece, to, offset, count);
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
        (offset, count, left, right) -> {
          load(sum, offset, count, left);
          load(term, offset, count, right);
          kernel.combine(left, 0, right, 0, left, 0, count * width);
          store(left, sum, offset, count);
        });
  }

  static void scale(Span values, double factor) {
    Memory.update(values, onHost -> scaleOnHost(onHost, factor));
  }

  private static void scaleOnHost(Span values, double factor) {
    inPieces(
        values,
        (offset, count, piece, _) -> {
          load(values, offset, count, piece);
          for (long i = 0; i < count; i++) {
            if (values.type() == DataType.FLOAT64) {
              piece.setAtIndex(JAVA_DOUBLE, i, piece.getAtIndex(JAVA_DOUBLE, i) * factor);
            } else {
              piece.setAtIndex(JAVA_FLOAT, i, (float) (piece.getAtIndex(JAVA_FLOAT, i) * factor));
            }
          }
          store(piece, values, offset, count);
        });
  }

  private static void inPieces(Span span, PieceWork work) {
    try (Arena arena = Arena.ofConfined()) {
      long longest = Math.min(PIECE, span.count());
      MemorySegment first = arena.allocate(JAVA_DOUBLE, longest);
      MemorySegment second = arena.allocate(JAVA_DOUBLE, longest);
      for (long offset = 0; offset < span.count(); offset += PIECE) {
        work.run(offset, (int) Math.min(PIECE, span.count() - offset), first, second);
      }
    }
  }

  /** Fills the start of a piece. 16-bit elements are widened from its upper half. */
  private static void load(Span from, long offset, int count, MemorySegment piece) {
    long width = from.type().bytes();
    long at = width == Short.BYTES ? piece.byteSize() / 2 : 0;
    MemorySegment.copy(from.segment(), offset * width, piece, at, count * width);
    if (width == Short.BYTES) {
      CONVERSIONS.widen(from.type(), piece, at, piece, 0, count);
    }
  }

  private static void store(MemorySegment piece, Span to, long offset, int count) {
    long width = to.type().bytes();
    if (width == Short.BYTES) {
      CONVERSIONS.narrow(to.type(), piece, 0, piece, 0, count);
    }
    MemorySegment.copy(piece, 0, to.segment(), offset * width, count * width);
  }
}
