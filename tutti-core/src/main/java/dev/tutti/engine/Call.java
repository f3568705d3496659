package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.device.Allocation;

/** One collective call, with its arguments checked. {@link Arguments} fills it in. */
final class Call {
  final Buffer in = new Buffer();
  final Buffer out = new Buffer();
  Collective collective = Collective.BARRIER;
  DataType type = DataType.INT8;

  /** {@code SUM} where the collective has no operator. */
  ReduceOp op = ReduceOp.SUM;

  int root;
  boolean inPlace;
  boolean onDevice;

  /** Whether every rank can tell that nothing moves. */
  boolean empty;

  /** The largest block that this rank knows of, or the whole span if it is not cut by rank. */
  long blockBytes;

  long signature;
  long count;

  /** The count, or a hash of the counts that all ranks share. */
  long sizes;

  long number;
  long stamp;

  void assign(Call other) {
    in.assign(other.in);
    out.assign(other.out);
    collective = other.collective;
    type = other.type;
    op = other.op;
    root = other.root;
    inPlace = other.inPlace;
    onDevice = other.onDevice;
    blockBytes = other.blockBytes;
    signature = other.signature;
    number = other.number;
    stamp = other.stamp;
  }

  /** Returns where the buffers of a call on device memory lie. */
  Allocation allocation() {
    return requireNonNull((in.isPresent() ? in : out).allocation());
  }

  void clear() {
    in.clear();
    out.clear();
  }
}
