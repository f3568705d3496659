package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.kernel.HalfAccumulator;
import dev.tutti.kernel.Kernel;
import dev.tutti.kernel.Kernels;
import dev.tutti.schedule.Shape;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Does one slice of an instruction's work on the data: copies it, or combines it.
 *
 * <p>Two sources are usually combined straight into their targets. Anything else goes through
 * staging in pieces that stay in the first-level cache: more sources, 16-bit floats, averages and
 * users' operators.
 */
final class Arithmetic {
  private static final int STAGING_BYTES = 8 << 10;
  private static final int HALF_PIECE_BYTES = HalfAccumulator.PIECE * Short.BYTES;

  private final int rank;
  private final int ranks;
  private final MemorySegment left;
  private final MemorySegment right;

  private DataType type = DataType.INT8;
  private ReduceOp op = ReduceOp.SUM;
  private Kernels kernels = Kernels.BEST;
  private @Nullable Kernel kernel;
  private @Nullable HalfAccumulator halves;
  private ReduceOp.@Nullable Combiner combiner;
  private int itemBytes;
  private int pieceBytes;

  /** 1 where partial values are twice as wide as the data, and otherwise 0. */
  private int widening;

  /** What finished sums are divided by, or 0. */
  private int divisor;

  Arithmetic(Wiring wiring) {
    rank = wiring.rank();
    ranks = wiring.ranks();
    left = wiring.allocate(STAGING_BYTES);
    right = wiring.allocate(STAGING_BYTES);
  }

  /** Takes on a call's type and operator. */
  void configure(Call call) {
    boolean builtIn = Shape.of(call.collective).reduces() && call.op.combiner() == null;
    type = call.type;
    op = call.op;
    combiner = call.op.combiner();
    kernels = Kernels.suiting(call.blockBytes);
    widening = builtIn && Kernels.accumulator(type) != type ? 1 : 0;
    kernel =
        builtIn && widening == 0 && call.blockBytes > 0 ? kernels.accumulating(type, op) : null;
    divisor = call.op.id() == ReduceOp.AVERAGE.id() ? contributors(call.collective) : 0;
    itemBytes = call.op.itemWidth() * type.bytes();
    pieceBytes = STAGING_BYTES / itemBytes * itemBytes;
  }

  private int contributors(Collective collective) {
    return switch (collective) {
      case SCAN -> rank + 1;
      case EXCLUSIVE_SCAN -> rank;
      default -> ranks;
    };
  }

  int widening() {
    return widening;
  }

  int itemBytes() {
    return itemBytes;
  }

  /** Runs an instruction whose ports are at a slice of {@code bytes} of the caller's data. */
  void run(Instruction step, int bytes) {
    Port[] sources = step.sources;
    boolean asMade = widening == 0 && (divisor == 0 || step.partial);
    if (sources.length == 1 && (asMade || sources[0].partial == step.partial)) {
      copy(sources[0], step.targets, step.partial ? bytes << widening : bytes);
    } else if (widening != 0) {
      for (int done = 0; done < bytes; done += HALF_PIECE_BYTES) {
        runOnHalves(step, done, Math.min(HALF_PIECE_BYTES, bytes - done));
      }
    } else if (sources.length != 2 || !(asMade || divisor == 2) || !combineDirectly(step, bytes)) {
      boolean endsInTarget =
          kernel != null && sources.length > 1 && step.targets[0].buffer.isNative();
      for (int done = 0; done < bytes; done += pieceBytes) {
        int length = Math.min(pieceBytes, bytes - done);
        if (endsInTarget) {
          runIntoTarget(step, done, length);
        } else {
          runStaged(step, done, length);
        }
      }
    }
  }

  private void runOnHalves(Instruction step, int offset, int bytes) {
    if (halves == null) {
      halves = new HalfAccumulator(Kernels.BEST);
    }
    if (!finishPair(halves, step, offset, bytes)) {
      accumulate(halves, step, offset, bytes);
    }
    for (Port target : step.targets) {
      long at = target.at + (step.partial ? 2L * offset : offset);
      halves.store(target.buffer.segment(), at, step.partial);
    }
  }

  private boolean finishPair(HalfAccumulator piece, Instruction step, int offset, int bytes) {
    Port a = step.sources[0];
    Port b = step.sources[step.sources.length - 1];
    return step.sources.length == 2
        && !(step.partial || a.partial || b.partial)
        && (divisor == 0 || divisor == 2)
        && piece.finishPair(
            type,
            op,
            bytes / Short.BYTES,
            a.buffer.segment(),
            a.at + offset,
            b.buffer.segment(),
            b.at + offset);
  }

  private void accumulate(HalfAccumulator piece, Instruction step, int offset, int bytes) {
    for (int index = 0; index < step.sources.length; index++) {
      Port source = step.sources[index];
      long at = source.at + (source.partial ? 2L * offset : offset);
      if (index == 0) {
        piece.start(type, bytes / Short.BYTES, source.buffer.segment(), at, source.partial);
      } else {
        piece.combine(op, source.buffer.segment(), at, source.partial);
      }
    }
    if (divisor > 1 && !step.partial) {
      piece.divide(divisor);
    }
  }

  private static void copy(Port source, Port[] targets, int bytes) {
    for (Port target : targets) {
      source.buffer.copyTo(source.at, target.buffer, target.at, bytes);
    }
  }

  /** Built-in operators commute exactly, so whichever source is on the heap can go first. */
  private boolean combineDirectly(Instruction step, int bytes) {
    int first = step.sources[1].buffer.isNative() ? 0 : 1;
    Port a = step.sources[first];
    Port b = step.sources[1 - first];
    Port out = step.targets[0];
    Port copy = step.targets.length == 1 ? null : step.targets[1];
    Object own = a.buffer.memory();
    Object result = out.buffer.memory();
    if (kernel == null
        || step.targets.length > 2
        || !b.buffer.isNative()
        || (copy != null && !copy.buffer.isNative())
        || !Kernels.areAlike(own, result)) {
      return false;
    }
    Kernel direct =
        divisor == 0 || step.partial
            ? kernels.findExact(type, divisor == 0 ? op : ReduceOp.SUM, own)
            : kernels.findMeanOfTwo(type, own);
    if (direct == null) {
      return false;
    }
    MemorySegment other = b.buffer.segment();
    if (copy == null) {
      direct.combine(own, a.at, other, b.at, result, out.at, bytes);
      return true;
    }
    int done =
        direct.combineTwice(
            own, a.at, other, b.at, result, out.at, copy.buffer.segment(), copy.at, bytes);
    for (; done < bytes; done += STAGING_BYTES) {
      int length = Math.min(STAGING_BYTES, bytes - done);
      direct.combine(own, a.at + done, other, b.at + done, result, out.at + done, length);
      Copies.read(result, out.at + done, copy.buffer.segment(), copy.at + done, length);
    }
    return true;
  }

  /** Saves a pass, by making the result in the first target and copying it from there. */
  private void runIntoTarget(Instruction step, int offset, int bytes) {
    MemorySegment result = step.targets[0].buffer.segment();
    long resultAt = step.targets[0].at + offset;
    accumulate(step.sources, offset, bytes, result, resultAt);
    finish(step, result, resultAt, bytes);
    for (int index = 1; index < step.targets.length; index++) {
      Port target = step.targets[index];
      target.buffer.write(target.at + offset, result, resultAt, bytes);
    }
  }

  private void runStaged(Instruction step, int offset, int bytes) {
    if (combiner == null) {
      accumulate(step.sources, offset, bytes, left, 0);
    } else {
      accumulateForUser(combiner, step.sources, offset, bytes);
    }
    finish(step, left, 0, bytes);
    for (Port target : step.targets) {
      target.buffer.write(target.at + offset, left, 0, bytes);
    }
  }

  private void finish(Instruction step, MemorySegment sums, long at, int bytes) {
    if (divisor > 1 && !step.partial) {
      kernels.conversions().divide(type, sums, at, bytes / type.bytes(), divisor);
    }
  }

  /**
   * Combines the sources. Only the last pass writes the result, which may therefore be one of them.
   * A single source is left in {@link #left}.
   */
  private void accumulate(
      Port[] sources, int offset, int bytes, MemorySegment result, long resultAt) {
    boolean inPlace = sources.length > 1 && sources[0].buffer.isNative();
    MemorySegment sum =
        inPlace ? sources[0].buffer.segment() : stage(sources[0], offset, bytes, left);
    long sumAt = inPlace ? sources[0].at + offset : 0;
    for (int index = 1; index < sources.length; index++) {
      Port source = sources[index];
      boolean usable = source.buffer.isNative();
      MemorySegment term = usable ? source.buffer.segment() : stage(source, offset, bytes, right);
      long termAt = usable ? source.at + offset : 0;
      boolean last = index == sources.length - 1;
      requireNonNull(kernel)
          .combine(sum, sumAt, term, termAt, last ? result : left, last ? resultAt : 0, bytes);
      sum = left;
      sumAt = 0;
    }
  }

  /** A user's code only ever sees staging, so it cannot harm a slot or another rank's memory. */
  private void accumulateForUser(ReduceOp.Combiner user, Port[] sources, int offset, int bytes) {
    stage(sources[0], offset, bytes, left);
    for (int index = 1; index < sources.length; index++) {
      user.combine(left, stage(sources[index], offset, bytes, right), bytes / itemBytes);
    }
  }

  /** Copies a piece to the start of a staging area. */
  private static MemorySegment stage(Port source, int offset, int bytes, MemorySegment staging) {
    source.buffer.read(source.at + offset, staging, 0, bytes);
    return staging;
  }
}
