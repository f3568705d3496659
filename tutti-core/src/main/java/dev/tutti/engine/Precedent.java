package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.kernel.Kernel;
import dev.tutti.kernel.Kernels;
import org.jspecify.annotations.Nullable;

/**
 * A short call that was checked and run before. One with the same arguments, apart from where its
 * memory lies, is as good and goes the same way. It holds none of the caller's memory.
 */
final class Precedent {
  /** As {@link #shift}: the spans do not overlap. */
  static final long APART = Long.MIN_VALUE;

  // The arguments.
  Collective collective = Collective.BARRIER;
  @Nullable ReduceOp op;
  int root;
  private DataType type = DataType.INT8;
  private long inCount;
  private long outCount;
  private Class<?> inKind = Void.class;
  private Class<?> outKind = Void.class;

  /** How far the input starts after the output, where they overlap. */
  private long shift;

  // What came of them. The moves are null until such a call has succeeded.
  Move @Nullable [] moves;
  long signature;
  long count;
  int blockBytes;
  long spanBytes;
  String algorithm = "";

  /** The kernels for the caller's kind of memory and for staging, if the call reduces. */
  @Nullable Kernel direct;

  @Nullable Kernel staged;

  @SuppressWarnings("ReferenceEquality") // Only built-in operators set a precedent.
  boolean isCall(
      Collective otherCollective, DataType otherType, @Nullable ReduceOp otherOp, int otherRoot) {
    return collective == otherCollective && type == otherType && op == otherOp && root == otherRoot;
  }

  boolean hasBuffers(Object in, long inElements, Object out, long outElements, long inShift) {
    return inKind == in.getClass()
        && inCount == inElements
        && outKind == out.getClass()
        && outCount == outElements
        && shift == inShift;
  }

  void setCall(Collective newCollective, DataType newType, @Nullable ReduceOp newOp, int newRoot) {
    moves = null;
    collective = newCollective;
    type = newType;
    op = newOp;
    root = newRoot;
  }

  void setBuffers(Object in, long inElements, Object out, long outElements, long inShift) {
    inKind = in.getClass();
    inCount = inElements;
    outKind = out.getClass();
    outCount = outElements;
    shift = inShift;
    direct =
        op != null && (outCount == 0 || Kernels.areAlike(in, out))
            ? Kernels.suiting(inCount * type.bytes()).findExact(type, op, in)
            : null;
  }
}
