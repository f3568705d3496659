package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.control.CallLog;
import dev.tutti.control.Stall;
import dev.tutti.kernel.Kernel;
import dev.tutti.kernel.Kernels;
import dev.tutti.trace.TracedCall;
import dev.tutti.transport.Channel;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking collectives so short that checking their arguments and interpreting their plan
 * would take longer than their messages do. It runs only calls that have a {@link Precedent}, and
 * declines the rest, which the general path then deals with.
 */
final class ShortCalls implements Engine.Wait {
  /** No peer lends a block this short. */
  private static final int MAX_BLOCK_BYTES = (int) Loan.MIN_BYTES - 1;

  private static final int INDEX_BITS = 6;
  private static final int HASH_MULTIPLIER = 0x9e3779b9;
  private static final Span ABSENT = Span.of(MemorySegment.NULL, DataType.INT8);

  private final Engine engine;
  private final @Nullable Probe probe;
  private final CallLog log;
  private final CallLog.Entry name;

  private final long maxCount;
  private final MemorySegment staging;
  private final @Nullable Precedent[] precedents = new Precedent[1 << INDEX_BITS];

  /** The precedent that the call just declined would become. */
  private @Nullable Precedent candidate;

  private @Nullable Move awaited;
  private int awaitedRoom;
  private long timeoutNanos;

  ShortCalls(Engine engine) {
    this.engine = engine;
    probe = Probe.of(engine);
    log = engine.wiring.log();
    name = log.new Entry(0);

    maxCount = (long) MAX_BLOCK_BYTES * engine.wiring.ranks();
    staging = engine.wiring.allocate(2L * MAX_BLOCK_BYTES);
  }

  /** Runs a call on spans, or returns false having done nothing. */
  @SuppressWarnings("ReferenceEquality") // Identity is the cheap way to be in place.
  boolean run(
      Collective collective,
      @Nullable Span given,
      @Nullable Span taken,
      @Nullable ReduceOp op,
      int root,
      long timeout) {
    Span in = given == null ? ABSENT : given;
    Span out = taken == null ? ABSENT : taken;
    MemorySegment source = in.segment();
    MemorySegment target = out.segment();
    if (!Arguments.isUsable(target) || target.isReadOnly()) {
      return false;
    }
    long shift = 0;
    if (in != out) {
      if (!Arguments.isUsable(source)
          || (in.type() != out.type() && given != null && taken != null)) {
        return false;
      }
      shift = in.overlaps(out) ? source.address() - target.address() : Precedent.APART;
    }
    DataType type = given == null ? out.type() : in.type();
    return run(collective, source, target, type, in.count(), out.count(), shift, op, root, timeout);
  }

  /** Runs a call on segments or on a plain array, or returns false having done nothing. */
  boolean run(
      Collective collective,
      Object in,
      Object out,
      DataType type,
      long inCount,
      long outCount,
      long shift,
      @Nullable ReduceOp op,
      int root,
      long timeout) {
    if (inCount > maxCount || !engine.isFreeForCollective()) {
      return false;
    }
    Precedent known = entryFor(collective, type, inCount, op, root);
    Move[] moves = known.moves;
    if (moves != null
        && known.isCall(collective, type, op, root)
        && known.hasBuffers(in, inCount, out, outCount, shift)) {
      timeoutNanos = timeout;
      follow(known, moves, in, out);
      return true;
    }
    known.setCall(collective, type, op, root);
    known.setBuffers(in, inCount, out, outCount, shift);
    candidate = known;
    return false;
  }

  /** Calls that hash alike take turns in one entry. */
  private Precedent entryFor(
      Collective collective, DataType type, long count, @Nullable ReduceOp op, int root) {
    int hash =
        ((int) count << 12)
            + (root << 22)
            + ((op == null ? 0 : op.id()) << 8)
            + (type.ordinal() << 4)
            + collective.ordinal();
    int index = (hash * HASH_MULTIPLIER) >>> (Integer.SIZE - INDEX_BITS);
    Precedent entry = precedents[index];
    if (entry == null) {
      entry = new Precedent();
      precedents[index] = entry;
    }
    return entry;
  }

  /**
   * Hears how the general path fared. It must be called after every call that was declined.
   *
   * @param ran the call, if the execution has just run it
   * @param spanBytes the size of its larger span
   */
  void learn(@Nullable Call ran, long spanBytes) {
    Precedent precedent = candidate;
    if (precedent == null) {
      return;
    }
    candidate = null;
    if (ran != null
        && ran.blockBytes <= MAX_BLOCK_BYTES
        && (precedent.op == null || precedent.direct != null)) {
      precedent.staged =
          precedent.op == null
              ? null
              : Kernels.suiting(ran.blockBytes).accumulating(ran.type, ran.op);
      precedent.moves = engine.execution.moves();
      precedent.signature = ran.signature;
      precedent.count = ran.count;
      precedent.blockBytes = (int) ran.blockBytes;
      precedent.spanBytes = spanBytes;
      precedent.algorithm = engine.execution.algorithm();
    }
  }

  private void follow(Precedent call, Move[] moves, Object in, Object out) {
    long stamp = log.append(call.signature, call.count, call.count, ReduceOp.SUM);
    TracedCall traced = probe == null ? null : probe.begin(call);
    try {
      perform(call, moves, in, out, stamp);
      engine.flush(timeoutNanos);
    } catch (RuntimeException | Error thrown) {
      throw Probe.fail(engine, traced, thrown);
    }
    if (traced != null) {
      traced.end(call.algorithm);
    }
  }

  private void perform(Precedent call, Move[] moves, Object in, Object out, long stamp) {
    int bytes = call.blockBytes;
    for (Move move : moves) {
      Move.Area area = move.from();
      Object from = area == Move.Area.IN ? in : area == Move.Area.OUT ? out : staging;
      long fromAt = (long) move.fromBlock() * bytes;
      Channel channel = move.channel();
      if (move.kind() == Move.Kind.SEND) {
        long at = claim(move, requireNonNull(channel), bytes);
        Copies.read(from, fromAt, channel.outbound(), at, bytes);
        channel.commit(Ledger.DATA, stamp + bytes);
        continue;
      }
      boolean staged = move.to() == Move.Area.STAGING;
      Object to = staged ? staging : out;
      long toAt = (long) move.toBlock() * bytes;
      if (move.kind() == Move.Kind.COPY) {
        Copies.copy(from, fromAt, to, toAt, bytes);
        continue;
      }
      long at = channel == null ? bytes : receive(move, channel, bytes, stamp);
      MemorySegment term = channel == null ? staging : channel.inbound();
      if (move.kind() == Move.Kind.RECEIVE) {
        Copies.write(to, toAt, term, at, bytes);
      } else if (bytes > 0) {
        Kernel kernel = requireNonNull(staged ? call.staged : call.direct);
        kernel.combine(from, fromAt, term, at, to, toAt, bytes);
      }
      if (channel != null) {
        channel.release();
      }
    }
  }

  private long claim(Move move, Channel channel, int bytes) {
    long at = channel.claim(bytes);
    if (at == Channel.NONE) {
      await(move, bytes);
      at = channel.claim(bytes);
    }
    return at;
  }

  private long receive(Move move, Channel channel, int bytes, long stamp) {
    long at = channel.poll(engine.patience());
    if (at == Channel.NONE) {
      await(move, bytes);
      at = channel.poll(0);
    }
    if (channel.tag() != stamp + bytes) {
      name.moveTo(log.appended());
      throw engine.wiring.watchdog().wrongTag(move.peer(), name, bytes, channel.tag() - stamp);
    }
    return at;
  }

  private void await(Move move, int bytes) {
    awaited = move;
    awaitedRoom = bytes;
    engine.waitUntil(this, timeoutNanos);
  }

  @Override
  public boolean isOver() {
    Move move = requireNonNull(awaited);
    Channel channel = requireNonNull(move.channel());
    return (move.kind() == Move.Kind.SEND ? channel.claim(awaitedRoom) : channel.poll(0))
        != Channel.NONE;
  }

  @Override
  public void describe(Stall stall) {
    name.moveTo(log.appended());
    stall.add(requireNonNull(awaited).peer(), name);
  }
}
