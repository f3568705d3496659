package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.kernel.Kernel;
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
  DataType type = DataType.INT8;
  long inCount;
  long outCount;
  Class<?> inKind = Void.class;
  Class<?> outKind = Void.class;

  /** How far the input starts after the output, where they overlap. */
  long shift;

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
}
