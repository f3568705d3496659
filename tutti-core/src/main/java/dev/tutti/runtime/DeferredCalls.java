package dev.tutti.runtime;

import dev.tutti.Batch;
import dev.tutti.Collective;
import dev.tutti.Collectives;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.engine.CollectiveCalls.Sequence;
import dev.tutti.engine.CollectiveCalls.Spec;
import dev.tutti.engine.Operation;
import dev.tutti.trace.CallName;
import dev.tutti.trace.Form;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns each call into an {@link Operation}, which a subclass starts now or hands out for later.
 *
 * @param <H> the handle of a call that has no result
 */
abstract class DeferredCalls<H> implements Collectives<H> {
  /** The result of a call that has none. */
  private static final Object NOTHING = new Object();

  final Group group;
  final Form form;
  final long timeoutNanos;

  DeferredCalls(Group group, Form form, long timeoutNanos) {
    this.form = form;
    this.group = group;
    this.timeoutNanos = timeoutNanos;
  }

  abstract H handle(Operation<?> operation);

  /** Checks a collective. */
  <T> Operation<T> check(Purpose purpose, Collective collective, Supplier<Sequence<T>> sequences) {
    return group.collectives.prepare(form, sequences);
  }

  private H call(
      Collective collective,
      @Nullable Span in,
      @Nullable Span out,
      @Nullable ReduceOp op,
      int root,
      long @Nullable [] inCounts,
      long @Nullable [] outCounts) {
    Spec spec = new Spec(collective, in, out, op, root, inCounts, outCounts);
    return handle(
        check(
            Purpose.ITSELF,
            collective,
            () -> new Sequence<>(Purpose.ITSELF, spec, null, () -> NOTHING)));
  }

  final Operation<byte[]> checkBroadcastBytes(byte @Nullable [] payload, int root) {
    return check(
        Purpose.PAYLOAD, Collective.BROADCAST, () -> Payloads.broadcast(payload, root, group.rank));
  }

  final Operation<byte[][]> checkAllGatherBytes(byte[] payload) {
    return check(
        Purpose.PAYLOAD,
        Collective.ALL_GATHER,
        () -> Payloads.allGather(payload, group.rank, group.size()));
  }

  final Operation<Status> checkReceive(Span into, int from, int tag) {
    return group.messages.prepare(
        CallName.RECEIVE, form, List.of(new Batch.Entry(false, into, from, tag)), List::getFirst);
  }

  final Operation<Status> checkSendReceive(Span data, int to, Span into, int from, int tag) {
    Batch both = new Batch().receive(into, from, tag).send(data, to, tag);
    return group.messages.prepare(CallName.SEND_RECEIVE, form, both.entries(), List::getFirst);
  }

  final Operation<List<Status>> checkExchange(Batch batch) {
    return group.messages.prepare(
        CallName.EXCHANGE, form, group.messages.entriesOf(form, batch), statuses -> statuses);
  }

  public H send(Span data, int to, int tag) {
    return handle(
        group.messages.prepare(
            CallName.SEND, form, List.of(new Batch.Entry(true, data, to, tag)), _ -> NOTHING));
  }

  @Override
  public H barrier() {
    return call(Collective.BARRIER, null, null, null, 0, null, null);
  }

  @Override
  public H broadcast(Span data, int root) {
    return call(Collective.BROADCAST, data, data, null, root, null, null);
  }

  @Override
  public H reduce(Span in, @Nullable Span out, ReduceOp op, int root) {
    return call(Collective.REDUCE, in, out, op, root, null, null);
  }

  @Override
  public H allReduce(Span in, Span out, ReduceOp op) {
    return call(Collective.ALL_REDUCE, in, out, op, 0, null, null);
  }

  @Override
  public H allGather(Span in, Span out) {
    return call(Collective.ALL_GATHER, in, out, null, 0, null, null);
  }

  @Override
  public H allGatherV(Span in, Span out, long[] counts) {
    return call(Collective.ALL_GATHER_V, in, out, null, 0, null, counts);
  }

  @Override
  public H reduceScatter(Span in, Span out, ReduceOp op) {
    return call(Collective.REDUCE_SCATTER, in, out, op, 0, null, null);
  }

  @Override
  public H reduceScatterV(Span in, Span out, long[] counts, ReduceOp op) {
    return call(Collective.REDUCE_SCATTER_V, in, out, op, 0, counts, null);
  }

  @Override
  public H allToAll(Span in, Span out) {
    return call(Collective.ALL_TO_ALL, in, out, null, 0, null, null);
  }

  @Override
  public H allToAllV(Span in, long[] inCounts, Span out, long[] outCounts) {
    return call(Collective.ALL_TO_ALL_V, in, out, null, 0, inCounts, outCounts);
  }

  @Override
  public H gather(Span in, @Nullable Span out, int root) {
    return call(Collective.GATHER, in, out, null, root, null, null);
  }

  @Override
  public H gatherV(Span in, @Nullable Span out, long @Nullable [] counts, int root) {
    return call(Collective.GATHER_V, in, out, null, root, null, counts);
  }

  @Override
  public H scatter(@Nullable Span in, Span out, int root) {
    return call(Collective.SCATTER, in, out, null, root, null, null);
  }

  @Override
  public H scatterV(@Nullable Span in, long @Nullable [] counts, Span out, int root) {
    return call(Collective.SCATTER_V, in, out, null, root, counts, null);
  }

  @Override
  public H scan(Span in, Span out, ReduceOp op) {
    return call(Collective.SCAN, in, out, op, 0, null, null);
  }

  @Override
  public H exclusiveScan(Span in, Span out, ReduceOp op) {
    return call(Collective.EXCLUSIVE_SCAN, in, out, op, 0, null, null);
  }
}
