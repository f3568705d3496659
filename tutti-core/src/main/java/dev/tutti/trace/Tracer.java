package dev.tutti.trace;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Times one rank's calls on one group, and passes them to its file, its counters and JFR. Only the
 * thread that has the group's engine may use it, except where a method says otherwise.
 */
public final class Tracer {
  private final Monitor monitor;
  private final long group;
  private final int rank;
  private final BitSet neighbours;
  private final int transports;
  private final long slowNanos;
  private final @Nullable CallWriter writer;
  private final Counters counters = new Counters();
  private final Counters asideCounters = new Counters();
  private final @Nullable Runnable withdrawFromJmx;

  /** Serves unless calls overlap. */
  private TracedCall usual = new TracedCall(this);

  private final Deque<TracedCall> spares = new ArrayDeque<>();
  private long messages;
  private boolean closed;

  Tracer(Monitor monitor, long group, int rank, int ranks, BitSet neighbours) {
    this.monitor = monitor;
    this.group = group;
    this.rank = rank;
    this.neighbours = neighbours;
    transports =
        (neighbours.cardinality() > 1 ? CallRecord.SHARED_MEMORY : 0)
            | (neighbours.cardinality() < ranks ? CallRecord.NETWORK : 0);
    slowNanos = monitor.settings.slowNanos();
    writer = monitor.writerOf(group, rank, ranks);
    withdrawFromJmx =
        monitor.settings.jmx() ? GroupCalls.publish(group, rank, counters, asideCounters) : null;
  }

  /** Starts sends and receives, with the peer that they have named, if they have. */
  public TracedCall beginMessages(CallName name, Form form, long bytes, int peer) {
    return begin(name, form, ++messages, bytes, Math.max(peer, CallRecord.NO_PEER));
  }

  /** Starts a call. */
  public TracedCall begin(CallName name, Form form, long sequence, long bytes, int peer) {
    TracedCall call = usual.isUnderWay ? spare() : usual;
    call.isUnderWay = true;
    CallRecord record = call.record;
    record.set(name, form);
    record.set(Outcome.UNFINISHED);
    record.sequence = sequence;
    record.bytes = bytes;
    record.peer = peer;
    record.transports = name.isCollective() ? transports : 0;
    record.algorithm = 0;
    record.startNanos = System.nanoTime();
    record.endNanos = record.startNanos;
    if (writer != null) {
      call.index = writer.add(record);
    }
    return call;
  }

  private TracedCall spare() {
    return spares.isEmpty() ? new TracedCall(this) : spares.pop();
  }

  int transportTo(int peer) {
    if (peer < 0 || peer == rank) {
      return 0;
    }
    return neighbours.get(peer) ? CallRecord.SHARED_MEMORY : CallRecord.NETWORK;
  }

  @SuppressWarnings("ReferenceEquality") // It asks whether the call is that very object.
  void end(TracedCall call, @Nullable String algorithm) {
    if (writer != null && algorithm != null) {
      call.record.algorithm = writer.numberOf(algorithm);
    }
    finish(call, Outcome.OK);
    count(counters, call.record, algorithm);
    call.isUnderWay = false;
    if (call != usual) {
      spares.push(call);
    }
  }

  private void finish(TracedCall call, Outcome outcome) {
    call.record.endNanos = System.nanoTime();
    update(call, outcome);
  }

  private void update(TracedCall call, Outcome outcome) {
    call.record.set(outcome);
    if (writer != null) {
      writer.update(call.index, call.record);
    }
  }

  /** A failed call is not used again, since its cause may come later. */
  @SuppressWarnings("ReferenceEquality") // As above.
  synchronized void abandon(TracedCall call) {
    finish(call, Outcome.FAILED);
    count(counters, call.record, null);
    if (call == usual) {
      usual = new TracedCall(this);
    }
  }

  /** Any thread may give the cause, since a group that fails a request starts no more calls. */
  synchronized void explain(TracedCall call, RuntimeException cause) {
    if (call.isUnderWay && !closed) {
      call.isUnderWay = false;
      update(call, Outcome.of(cause));
      monitor.reportFailure(group, call.record, cause);
    }
  }

  /**
   * Records a call that has just ended and did not have the engine. Any thread may.
   *
   * @param thrown null if it succeeded
   */
  public synchronized void recordAside(
      CallName name, Form form, long sequence, long startNanos, @Nullable RuntimeException thrown) {
    if (closed) {
      return;
    }
    CallRecord record = new CallRecord();
    record.endNanos = System.nanoTime();
    record.startNanos = startNanos;
    record.set(name, form);
    record.set(thrown == null ? Outcome.OK : Outcome.of(thrown));
    record.sequence = sequence;
    record.peer = CallRecord.NO_PEER;
    if (writer != null) {
      writer.addAside(record);
    }
    if (name != CallName.CLOCK_CHECK) {
      count(asideCounters, record, null);
    }
    if (thrown != null) {
      monitor.reportFailure(group, record, thrown);
    }
  }

  private void count(Counters sums, CallRecord record, @Nullable String algorithm) {
    sums.calls++;
    sums.nanos += record.nanos();
    if (record.outcome() != Outcome.OK) {
      sums.errors++;
      return;
    }
    sums.bytes += record.bytes;
    if (record.nanos() >= slowNanos) {
      sums.slowCalls++;
      monitor.reportSlowCall(group, record, algorithm);
    }
  }

  /** Ends it, once no thread can have the engine again. Any thread may, and more than once. */
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (writer != null) {
      writer.close();
    }
    if (withdrawFromJmx != null) {
      withdrawFromJmx.run();
    }
    monitor.groupClosed();
  }
}
