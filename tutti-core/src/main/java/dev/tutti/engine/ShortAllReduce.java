package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.control.CallLog;
import dev.tutti.control.Signature;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.control.Stall;
import dev.tutti.kernel.Kernel;
import dev.tutti.kernel.Kernels;
import dev.tutti.os.Native;
import dev.tutti.trace.TracedCall;
import dev.tutti.transport.Channel;
import dev.tutti.transport.Lane;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The one-shot all-reduce as straight-line code, for blocking calls so short that interpreting its
 * plan would take longer than its messages do. It sends what the plan would, so its peers may be on
 * either path. It declines whatever is unusual or wrong, which the general path then deals with.
 */
final class ShortAllReduce implements Engine.Wait {
  /** It fits any slot, and is below any loan. */
  private static final int MAX_BYTES = 1 << 10;

  private final Engine engine;
  private final @Nullable Probe probe;
  private final CallLog log;
  private final CallLog.Entry name;
  private final int rank;
  private final int patience;
  private final MemorySegment own;
  private final MemorySegment sum;

  /** The peers' channels in rank order. */
  private Channel[] channels = {};

  /** The longest call for which one-shot is the chosen algorithm, or -1 before the first call. */
  private int maxBytes = -1;

  private String algorithm = "";
  private int awaited;
  private int awaitedRoom;
  private long timeoutNanos;

  ShortAllReduce(Engine engine) {
    this.engine = engine;
    probe = Probe.of(engine);
    log = engine.wiring.log();
    name = log.new Entry(0);
    rank = engine.wiring.rank();
    patience = engine.patience();
    own = engine.wiring.allocate(MAX_BYTES);
    sum = engine.wiring.allocate(MAX_BYTES);
  }

  /** Runs a call on spans, or returns false having done nothing. */
  @SuppressWarnings("ReferenceEquality") // Identity is the cheap way to be in place.
  boolean run(Span in, Span out, ReduceOp op, long timeout) {
    MemorySegment source = in.segment();
    MemorySegment target = out.segment();
    return suits(in.type(), in.count())
        && Arguments.isUsable(target)
        && !target.isReadOnly()
        && (in == out
            || (out.type() == in.type()
                && out.count() == in.count()
                && Kernels.areAlike(source, target)
                && Arguments.isUsable(source)
                && !in.overlaps(out)))
        && start(source, target, in.type(), in.count(), op, timeout);
  }

  /** Runs a call in place on a plain array, or returns false having done nothing. */
  boolean run(Object array, DataType type, int count, ReduceOp op, long timeout) {
    return suits(type, count) && start(array, array, type, count, op, timeout);
  }

  private boolean suits(DataType type, long count) {
    if (maxBytes < 0) {
      connect();
    }
    return count > 0 && count * type.bytes() <= maxBytes && engine.isFreeForCollective();
  }

  private void connect() {
    Wiring wiring = engine.wiring;
    maxBytes = wiring.ranks() == 1 ? 0 : wiring.selector().oneShotLimit(MAX_BYTES);
    algorithm = wiring.selector().select(Collective.ALL_REDUCE, 1, false).name();
    channels = new Channel[maxBytes == 0 ? 0 : wiring.ranks() - 1];
    Arrays.setAll(channels, index -> wiring.links().channel(Lane.COLLECTIVES, peer(index)));
  }

  private int peer(int index) {
    return index < rank ? index : index + 1;
  }

  private boolean start(
      Object in, Object out, DataType type, long count, ReduceOp op, long timeout) {
    return probe == null
        ? exchange(in, out, type, count, op, timeout)
        : trace(probe, in, out, type, count, op, timeout);
  }

  private boolean trace(
      Probe tracing, Object in, Object out, DataType type, long count, ReduceOp op, long timeout) {
    if (Kernels.BEST.findExact(type, op, out) == null) {
      return false;
    }
    TracedCall traced = tracing.beginAllReduce(count * type.bytes());
    try {
      exchange(in, out, type, count, op, timeout);
    } catch (RuntimeException | Error thrown) {
      throw Probe.fail(engine, traced, thrown);
    }
    traced.end(algorithm);
    return true;
  }

  private boolean exchange(
      Object in, Object out, DataType type, long count, ReduceOp op, long timeout) {
    Kernel kernel = Kernels.BEST.findExact(type, op, out);
    if (kernel == null) {
      return false;
    }
    int bytes = (int) count * type.bytes();
    long stamp =
        log.append(
            Signature.of(Purpose.ITSELF, Collective.ALL_REDUCE, type, 0, op.id()),
            count,
            count,
            op);
    timeoutNanos = timeout;
    if (channels.length == 1) {
      send(0, in, bytes, stamp);
      long at = receive(0, bytes, stamp);
      // Built-in operators commute exactly, so the order of two does not matter.
      kernel.combine(in, 0, channels[0].inbound(), at, out, 0, bytes);
      channels[0].release();
    } else {
      exchangeWithMany(in, out, bytes, stamp, Kernels.BEST.accumulating(type, op));
    }
    engine.flush(timeout);
    return true;
  }

  private void exchangeWithMany(Object in, Object out, int bytes, long stamp, Kernel kernel) {
    for (int index = 0; index < channels.length; index++) {
      send(index, in, bytes, stamp);
    }
    Copies.read(in, 0, own, 0, bytes);
    for (int source = 0; source <= channels.length; source++) {
      int index = source < rank ? source : source - 1;
      long at = source == rank ? 0 : receive(index, bytes, stamp);
      MemorySegment term = source == rank ? own : channels[index].inbound();
      if (source == 0) {
        Native.copy(term, at, sum, 0, bytes);
      } else {
        kernel.combine(sum, 0, term, at, sum, 0, bytes);
      }
      if (source != rank) {
        channels[index].release();
      }
    }
    Copies.write(out, 0, sum, 0, bytes);
  }

  private void send(int index, Object in, int bytes, long stamp) {
    Channel channel = channels[index];
    long at = channel.claim(bytes);
    if (at == Channel.NONE) {
      await(index, bytes);
      at = channel.claim(bytes);
    }
    Copies.read(in, 0, channel.outbound(), at, bytes);
    channel.commit(Ledger.DATA, stamp + bytes);
  }

  private long receive(int index, int bytes, long stamp) {
    Channel channel = channels[index];
    long at = channel.poll(patience);
    if (at == Channel.NONE) {
      await(index, 0);
      at = channel.poll(0);
    }
    if (channel.tag() != stamp + bytes) {
      name.moveTo(log.appended());
      throw engine.wiring.watchdog().wrongTag(peer(index), name, bytes, channel.tag() - stamp);
    }
    return at;
  }

  /** Waits for room for some bytes, or with none for a message. */
  private void await(int index, int roomBytes) {
    awaited = index;
    awaitedRoom = roomBytes;
    engine.waitUntil(this, timeoutNanos);
  }

  @Override
  public boolean isOver() {
    Channel channel = channels[awaited];
    return (awaitedRoom > 0 ? channel.claim(awaitedRoom) : channel.poll(0)) != Channel.NONE;
  }

  @Override
  public void describe(Stall stall) {
    name.moveTo(log.appended());
    stall.add(peer(awaited), name);
  }
}
