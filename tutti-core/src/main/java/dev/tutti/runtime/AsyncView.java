package dev.tutti.runtime;

import dev.tutti.AsyncCalls;
import dev.tutti.Batch;
import dev.tutti.Collective;
import dev.tutti.ResultWork;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.Work;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.engine.CollectiveCalls.Sequence;
import dev.tutti.engine.Operation;
import dev.tutti.trace.Form;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A group's calls, started at once. */
final class AsyncView extends DeferredCalls<Work> implements AsyncCalls {
  AsyncView(Group group, Form form, long timeoutNanos) {
    super(group, form, timeoutNanos);
  }

  @Override
  Work handle(Operation<?> operation) {
    return operation.start(timeoutNanos);
  }

  /** Here, checking is part of the call, so a bad one takes its place in the order. */
  @Override
  <T> Operation<T> check(Purpose purpose, Collective collective, Supplier<Sequence<T>> sequences) {
    try {
      return super.check(purpose, collective, sequences);
    } catch (IllegalArgumentException bad) {
      throw group.collectives.reject(purpose, collective, form, bad);
    }
  }

  @Override
  public ResultWork<byte[]> broadcastBytes(byte @Nullable [] payload, int root) {
    return checkBroadcastBytes(payload, root).start(timeoutNanos);
  }

  @Override
  public ResultWork<byte[][]> allGatherBytes(byte[] payload) {
    return checkAllGatherBytes(payload).start(timeoutNanos);
  }

  @Override
  public ResultWork<Status> receive(Span into, int from, int tag) {
    return checkReceive(into, from, tag).start(timeoutNanos);
  }

  @Override
  public ResultWork<Status> sendReceive(Span data, int to, Span into, int from, int tag) {
    return checkSendReceive(data, to, into, from, tag).start(timeoutNanos);
  }

  @Override
  public ResultWork<List<Status>> exchange(Batch batch) {
    return checkExchange(batch).start(timeoutNanos);
  }
}
