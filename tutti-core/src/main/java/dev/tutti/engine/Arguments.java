package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.control.CallLog;
import dev.tutti.control.Signature;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.device.Allocation;
import dev.tutti.os.Confinement;
import dev.tutti.schedule.Shape;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Checks a call's arguments, as one rank of a group sees them. It touches no buffer. */
final class Arguments {

  private final int rank;
  private final int ranks;

  Arguments(int rank, int ranks) {
    this.rank = rank;
    this.ranks = ranks;
  }

  /**
   * Completes a call whose buffers are set.
   *
   * @throws IllegalArgumentException if an argument is bad
   */
  void bind(
      Call call,
      Purpose purpose,
      Collective collective,
      @Nullable ReduceOp op,
      int root,
      long @Nullable [] inCounts,
      long @Nullable [] outCounts) {
    Shape shape = Shape.of(collective);
    call.collective = collective;
    call.root = root;
    call.type = bindBuffers(call, shape);
    call.op = shape.reduces() ? checkOperator(op, call.type) : ReduceOp.SUM;
    if (shape.variable()) {
      bindCounts(call, shape, inCounts, outCounts);
    } else {
      bindCount(call, shape);
    }
    call.inPlace = call.in.isPresent() && call.out.isPresent() && isInPlace(call, shape);
    call.empty = call.count == 0 && collective != Collective.BARRIER;
    call.signature = Signature.of(purpose, collective, call.type, root, call.op.id());
    call.onDevice = call.in.allocation() != null || call.out.allocation() != null;
    if (call.onDevice) {
      call.signature |= Signature.ON_DEVICE;
      checkTogether(call.in, call.out);
    }
  }

  /** Sets a call's buffers, and completes it. */
  void bind(Call call, Purpose purpose, CollectiveCalls.Spec spec) {
    call.in.set(spec.in());
    call.out.set(spec.out());
    bind(
        call,
        purpose,
        spec.collective(),
        spec.op(),
        spec.root(),
        spec.inCounts(),
        spec.outCounts());
  }

  private static void checkTogether(Buffer in, Buffer out) {
    if (!in.isPresent() || !out.isPresent()) {
      return;
    }
    Allocation first = in.allocation();
    Allocation second = out.allocation();
    if (first == null || second == null) {
      throw bad(
          "%s is in host memory, but %s is on a device",
          first == null ? "in" : "out", first == null ? "out" : "in");
    }
    if (first.deviceIndex() != second.deviceIndex() || first.stream() != second.stream()) {
      throw bad("in and out are on different devices or streams");
    }
  }

  /** Drops the buffer that this rank does not use, checks the rest, and returns their type. */
  private DataType bindBuffers(Call call, Shape shape) {
    if (call.collective == Collective.BARRIER) {
      return DataType.INT8;
    }
    if (call.root < 0 || call.root >= ranks) {
      throw bad("root is %d, but the ranks are 0 to %d", call.root, ranks - 1);
    }
    boolean isRoot = call.root == rank;
    boolean broadcasts = call.collective == Collective.BROADCAST;
    if (shape.root() == Shape.Root.SENDS && !isRoot) {
      call.in.clear();
      checkWritable(call.out, broadcasts ? "data" : "out");
      return call.out.type();
    }
    checkReadable(call.in, broadcasts ? "data" : "in");
    DataType type = call.in.type();
    if (broadcasts || (shape.root() == Shape.Root.RECEIVES && !isRoot)) {
      call.out.clear();
      return type;
    }
    checkWritable(call.out, "out");
    if (call.out.type() != type) {
      throw bad("out is %s, but in is %s", call.out.type(), type);
    }
    return type;
  }

  /** Returns whether this thread may read a segment now. */
  static boolean isUsable(MemorySegment segment) {
    return segment.scope().isAlive() && segment.isAccessibleBy(Thread.currentThread());
  }

  static void checkReadable(Buffer buffer, String name) {
    if (!buffer.isPresent()) {
      throw bad("%s is null", name);
    }
    if (!isUsable(buffer.segment())) {
      Allocation onDevice = buffer.allocation();
      if (onDevice == null || !onDevice.lease().isOpen()) {
        boolean alive = buffer.segment().scope().isAlive();
        throw bad(
            alive ? "%s is confined to another thread" : "%s belongs to a closed arena", name);
      }
    }
  }

  static void checkWritable(Buffer buffer, String name) {
    checkReadable(buffer, name);
    if (buffer.segment().isReadOnly()) {
      throw bad("%s is read-only", name);
    }
  }

  /** Checks that a call which other threads will advance can use a buffer now. */
  static void checkShareable(Buffer buffer, String name) {
    if (buffer.isPresent()) {
      checkReadable(buffer, name);
      if (Confinement.isConfined(buffer.segment()) && buffer.allocation() == null) {
        throw bad(
            "%s is confined to this thread, but another advances non-blocking calls; allocate it from Arena.ofShared() or newArena()",
            name);
      }
    }
  }

  private static ReduceOp checkOperator(@Nullable ReduceOp op, DataType type) {
    if (op == null) {
      throw bad("op is null");
    }
    if (!op.supports(type)) {
      throw unsupported(op, type);
    }
    return op;
  }

  private static IllegalArgumentException unsupported(ReduceOp op, DataType type) {
    if (op.combiner() != null) {
      return bad("op %s on %s has items of over %d bytes", op, type, ReduceOp.MAX_ITEM_BYTES);
    }
    return type.isFloatingPoint()
        ? bad("op %s needs an integer type, not %s", op, type)
        : bad("op %s needs a floating-point type, not %s; use SUM and divide", op, type);
  }

  private void bindCount(Call call, Shape shape) {
    Buffer in = call.in;
    Buffer out = call.out;
    long count = in.isPresent() ? in.count() : out.count();
    if (in.isPresent() && shape.inPerRank()) {
      if (count % ranks != 0) {
        throw bad("in has %d elements, which do not divide among %d ranks", count, ranks);
      }
      count /= ranks;
    }
    long expected = shape.outPerRank() ? count * ranks : count;
    if (out.isPresent() && out.count() != expected) {
      throw bad(
          "out has %d elements, but must have %d, since in has %d and there are %d ranks",
          out.count(), expected, in.count(), ranks);
    }
    checkWholeItems(call.op, count, "in");
    call.count = count;
    call.sizes = count;
    call.blockBytes = count * call.type.bytes();
  }

  private static void checkWholeItems(ReduceOp op, long count, String name) {
    if (op.itemWidth() > 1 && count % op.itemWidth() != 0) {
      throw bad(
          "%s gives a rank %d elements, but op %s takes them %d at a time",
          name, count, op, op.itemWidth());
    }
  }

  private void bindCounts(
      Call call, Shape shape, long @Nullable [] inCounts, long @Nullable [] outCounts) {
    boolean both = shape.inPerRank() && shape.outPerRank();
    call.blockBytes = 0;
    call.count = 0;
    call.sizes = 0;
    long ownIn =
        cut(call, call.in, "in", shape.inPerRank(), inCounts, both ? "inCounts" : "counts");
    long ownOut =
        cut(call, call.out, "out", shape.outPerRank(), outCounts, both ? "outCounts" : "counts");
    if (call.in.isPresent() && call.out.isPresent() && ownIn != ownOut) {
      throw both
          ? bad(
              "inCounts[%d] is %d, but outCounts[%1$d], the same block, is %3$d",
              rank, ownIn, ownOut)
          : bad(
              "%s has %d elements, but counts[%d] is %d",
              shape.inPerRank() ? "out" : "in",
              shape.inPerRank() ? ownOut : ownIn,
              rank,
              shape.inPerRank() ? ownIn : ownOut);
    }
    if (!shape.sizesAreCommon()) {
      call.count = Signature.OWN_COUNTS;
      call.sizes = 0;
    }
  }

  /** Cuts a buffer by its counts, if it has any, and returns the count of this rank's own block. */
  private long cut(
      Call call,
      Buffer buffer,
      String name,
      boolean perRank,
      long @Nullable [] counts,
      String countsName) {
    if (!perRank || !buffer.isPresent()) {
      call.blockBytes = Math.max(call.blockBytes, buffer.bytes());
      return buffer.count();
    }
    if (counts == null || counts.length != ranks) {
      throw bad("%s must have one count for each of the %d ranks", countsName, ranks);
    }
    long total = 0;
    for (int block = 0; block < ranks; block++) {
      long count = counts[block];
      if (count < 0) {
        throw bad("%s[%d] is %d", countsName, block, count);
      }
      if (count > buffer.count() - total) {
        throw bad("%s add up to more than the %d elements of %s", countsName, buffer.count(), name);
      }
      checkWholeItems(call.op, count, countsName);
      total += count;
      call.sizes = CallLog.fold(call.sizes, count);
      call.blockBytes = Math.max(call.blockBytes, count * call.type.bytes());
    }
    call.count = total;
    buffer.cutUnevenly(counts);
    return counts[rank];
  }

  private boolean isInPlace(Call call, Shape shape) {
    if (shape.perRank()) {
      return call.in.overlaps(call.out) && checkBlocksCoincide(call, shape);
    }
    return call.in.isSameAs(call.out)
        || (call.in.overlaps(call.out) && checkBlocksCoincide(call, shape));
  }

  private boolean checkBlocksCoincide(Call call, Shape shape) {
    Buffer in = call.in;
    Buffer out = call.out;
    in.cutEvenly(call.blockBytes);
    out.cutEvenly(call.blockBytes);
    long shift = in.segment().address() - out.segment().address();
    boolean coincide =
        shift + in.blockStart(shape.inPerRank() ? rank : 0)
            == out.blockStart(shape.outPerRank() ? rank : 0);
    if (shape.inPerRank() && shape.outPerRank()) {
      for (int block = 0; block <= ranks; block++) {
        coincide &= shift + in.blockStart(block) == out.blockStart(block);
      }
    }
    if (!coincide) {
      throw bad(
          "out overlaps in, but not in place: they must be the same blocks, or the smaller must be this rank's block of the larger");
    }
    return true;
  }

  /** Checks a point-to-point call's peer and tag. */
  void checkEnvelope(boolean sends, int peer, int tag) {
    boolean special = peer == Communicator.NO_RANK || (!sends && peer == Communicator.ANY_RANK);
    if ((peer < 0 || peer >= ranks) && !special) {
      throw bad("%s is %d, but the ranks are 0 to %d", sends ? "to" : "from", peer, ranks - 1);
    }
    boolean mayBeAny = !sends || peer == Communicator.NO_RANK;
    if (tag < 0 && !(mayBeAny && tag == Communicator.ANY_TAG)) {
      throw bad("tag is %d, but must be 0 or more", tag);
    }
  }

  /** Says in a bad argument's message whose it was. */
  static IllegalArgumentException named(String method, int rank, IllegalArgumentException bad) {
    return bad("%s on rank %d: %s", method, rank, String.valueOf(bad.getMessage()));
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  static IllegalArgumentException bad(String format, Object... values) {
    return new IllegalArgumentException(String.format(Locale.ROOT, format, values));
  }
}
