package dev.tutti.runtime;

import dev.tutti.AsyncCalls;
import dev.tutti.Batch;
import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.Estimate;
import dev.tutti.Peer;
import dev.tutti.PreparedCalls;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.config.Variables;
import dev.tutti.engine.CollectiveCalls;
import dev.tutti.trace.CallName;
import dev.tutti.trace.Form;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** A group as users see it, with one timeout. */
final class GroupView implements Communicator {
  private final Group group;
  private final CollectiveCalls collectives;
  private final long timeoutNanos;
  private final AsyncView async;

  /** For the blocking calls that are made of a request and a wait. */
  private final AsyncView awaited;

  GroupView(Group group, long timeoutNanos) {
    this.group = group;
    this.timeoutNanos = timeoutNanos;
    collectives = group.collectives;
    async = new AsyncView(group, Form.ASYNC, timeoutNanos);
    awaited = new AsyncView(group, Form.BLOCKING, timeoutNanos);
  }

  @Override
  public int rank() {
    return group.rank;
  }

  @Override
  public int size() {
    return group.size();
  }

  @Override
  public int localRank() {
    return group.localRanks.indexOf(group.rank);
  }

  @Override
  public int localSize() {
    return group.localRanks.size();
  }

  @Override
  public Peer peer(int rank) {
    if (rank < 0 || rank >= size()) {
      throw new IllegalArgumentException(
          "rank is %d, but must be from 0 to %d".formatted(rank, size() - 1));
    }
    return group.peer(rank);
  }

  @Override
  public Arena newArena() {
    return group.job().heap().newArena();
  }

  private void call(
      Collective collective,
      @Nullable Span in,
      @Nullable Span out,
      @Nullable ReduceOp op,
      int root) {
    collectives.call(collective, in, out, op, root, timeoutNanos);
  }

  @Override
  public void barrier() {
    call(Collective.BARRIER, null, null, null, 0);
  }

  @Override
  public void broadcast(Span data, int root) {
    call(Collective.BROADCAST, data, data, null, root);
  }

  @Override
  public void broadcast(float[] data, int root) {
    collectives.callOnArray(Collective.BROADCAST, data, null, root, timeoutNanos);
  }

  @Override
  public void broadcast(double[] data, int root) {
    collectives.callOnArray(Collective.BROADCAST, data, null, root, timeoutNanos);
  }

  @Override
  public void broadcast(int[] data, int root) {
    collectives.callOnArray(Collective.BROADCAST, data, null, root, timeoutNanos);
  }

  @Override
  public void broadcast(long[] data, int root) {
    collectives.callOnArray(Collective.BROADCAST, data, null, root, timeoutNanos);
  }

  @Override
  public byte[] broadcastBytes(byte @Nullable [] payload, int root) {
    return awaited.broadcastBytes(payload, root).result();
  }

  @Override
  public void reduce(Span in, @Nullable Span out, ReduceOp op, int root) {
    call(Collective.REDUCE, in, out, op, root);
  }

  @Override
  public void allReduce(Span in, Span out, ReduceOp op) {
    call(Collective.ALL_REDUCE, in, out, op, 0);
  }

  @Override
  public void allReduce(float[] inOut, ReduceOp op) {
    collectives.callOnArray(Collective.ALL_REDUCE, inOut, op, 0, timeoutNanos);
  }

  @Override
  public void allReduce(double[] inOut, ReduceOp op) {
    collectives.callOnArray(Collective.ALL_REDUCE, inOut, op, 0, timeoutNanos);
  }

  @Override
  public void allReduce(int[] inOut, ReduceOp op) {
    collectives.callOnArray(Collective.ALL_REDUCE, inOut, op, 0, timeoutNanos);
  }

  @Override
  public void allReduce(long[] inOut, ReduceOp op) {
    collectives.callOnArray(Collective.ALL_REDUCE, inOut, op, 0, timeoutNanos);
  }

  @Override
  public double allReduce(double value, ReduceOp op) {
    return Double.longBitsToDouble(
        collectives.allReduce(Double.doubleToRawLongBits(value), true, op, timeoutNanos));
  }

  @Override
  public long allReduce(long value, ReduceOp op) {
    return collectives.allReduce(value, false, op, timeoutNanos);
  }

  @Override
  public void allGather(Span in, Span out) {
    call(Collective.ALL_GATHER, in, out, null, 0);
  }

  @Override
  public void allGatherV(Span in, Span out, long[] counts) {
    collectives.call(Collective.ALL_GATHER_V, in, out, null, 0, null, counts, timeoutNanos);
  }

  @Override
  public byte[][] allGatherBytes(byte[] payload) {
    return awaited.allGatherBytes(payload).result();
  }

  @Override
  public void reduceScatter(Span in, Span out, ReduceOp op) {
    call(Collective.REDUCE_SCATTER, in, out, op, 0);
  }

  @Override
  public void reduceScatterV(Span in, Span out, long[] counts, ReduceOp op) {
    collectives.call(Collective.REDUCE_SCATTER_V, in, out, op, 0, counts, null, timeoutNanos);
  }

  @Override
  public void allToAll(Span in, Span out) {
    call(Collective.ALL_TO_ALL, in, out, null, 0);
  }

  @Override
  public void allToAllV(Span in, long[] inCounts, Span out, long[] outCounts) {
    collectives.call(Collective.ALL_TO_ALL_V, in, out, null, 0, inCounts, outCounts, timeoutNanos);
  }

  @Override
  public void gather(Span in, @Nullable Span out, int root) {
    call(Collective.GATHER, in, out, null, root);
  }

  @Override
  public void gatherV(Span in, @Nullable Span out, long @Nullable [] counts, int root) {
    collectives.call(Collective.GATHER_V, in, out, null, root, null, counts, timeoutNanos);
  }

  @Override
  public void scatter(@Nullable Span in, Span out, int root) {
    call(Collective.SCATTER, in, out, null, root);
  }

  @Override
  public void scatterV(@Nullable Span in, long @Nullable [] counts, Span out, int root) {
    collectives.call(Collective.SCATTER_V, in, out, null, root, counts, null, timeoutNanos);
  }

  @Override
  public void scan(Span in, Span out, ReduceOp op) {
    call(Collective.SCAN, in, out, op, 0);
  }

  @Override
  public void exclusiveScan(Span in, Span out, ReduceOp op) {
    call(Collective.EXCLUSIVE_SCAN, in, out, op, 0);
  }

  @Override
  public void send(Span data, int to, int tag) {
    group.messages.sendReceive(CallName.SEND, data, to, null, NO_RANK, tag, timeoutNanos);
  }

  @Override
  public Status receive(Span into, int from, int tag) {
    return group.messages.sendReceive(
        CallName.RECEIVE, null, NO_RANK, into, from, tag, timeoutNanos);
  }

  @Override
  public Status sendReceive(Span data, int to, Span into, int from, int tag) {
    return group.messages.sendReceive(
        CallName.SEND_RECEIVE, data, to, into, from, tag, timeoutNanos);
  }

  @Override
  public List<Status> exchange(Batch batch) {
    return group.messages.exchange(group.messages.entriesOf(Form.BLOCKING, batch), timeoutNanos);
  }

  @Override
  public AsyncCalls async() {
    return async;
  }

  @Override
  public PreparedCalls prepare() {
    return new PreparedView(group, timeoutNanos);
  }

  @Override
  public @Nullable Communicator split(int color, int key) {
    int[] members = Subgroups.split(group, color, key, timeoutNanos);
    return color == NO_COLOR ? null : subgroup(members);
  }

  @Override
  public Communicator subgroup(int... ranks) {
    Group formed =
        GroupTracing.record(
            group,
            CallName.SUBGROUP,
            () -> group.subgroup(Subgroups.checked(group, ranks), timeoutNanos));
    return new GroupView(formed, timeoutNanos);
  }

  @Override
  public Communicator shrink(int... alsoExcluded) {
    Group survivors =
        GroupTracing.record(
            group, CallName.SHRINK, () -> Shrinking.shrink(group, alsoExcluded, timeoutNanos));
    close();
    return new GroupView(survivors, timeoutNanos);
  }

  @Override
  public void abort() {
    group.engine.abort(new CancellationException("abort() was called"));
  }

  @Override
  public String flightRecord() {
    if (group.engine.isClosed()) {
      throw new IllegalStateException(
          "flightRecord on rank " + rank() + ": the communicator is closed");
    }
    return group.watchdog.flightRecord();
  }

  @Override
  public int[] parentRanks() {
    return group.parentRanks();
  }

  @Override
  public Communicator withTimeout(Duration timeout) {
    return new GroupView(group, Variables.nanos(timeout));
  }

  @Override
  public List<Estimate> explain(Collective collective, long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("bytes is " + bytes + ", but must be 0 or more");
    }
    return group.model.explain(collective, bytes);
  }

  @Override
  public Optional<String> devicePath() {
    return group.engine.devicePath();
  }

  @Override
  public void close() {
    group.close(timeoutNanos);
  }

  @Override
  public String toString() {
    return "rank " + rank() + " of " + size();
  }
}
