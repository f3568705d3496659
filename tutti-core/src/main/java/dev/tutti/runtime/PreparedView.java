package dev.tutti.runtime;

import dev.tutti.Batch;
import dev.tutti.PreparedCall;
import dev.tutti.PreparedCalls;
import dev.tutti.ResultWork;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.Work;
import dev.tutti.engine.Operation;
import dev.tutti.trace.Form;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A group's calls, checked now and started later. */
final class PreparedView extends DeferredCalls<PreparedCall<Work>> implements PreparedCalls {
  private static final class Restartable<W extends Work> implements PreparedCall<W> {
    private final Supplier<W> starter;
    private @Nullable W last;
    private boolean closed;

    Restartable(Supplier<W> starter) {
      this.starter = starter;
    }

    @Override
    public synchronized W start() {
      if (closed || (last != null && !last.isDone())) {
        throw new IllegalStateException(
            closed
                ? "the prepared call is closed"
                : "the last start is still under way; await it first");
      }
      last = starter.get();
      return last;
    }

    @Override
    public synchronized void close() {
      closed = true;
      if (last != null && !last.isDone()) {
        last.await();
      }
    }
  }

  PreparedView(Group group, long timeoutNanos) {
    super(group, Form.PREPARED, timeoutNanos);
  }

  @Override
  PreparedCall<Work> handle(Operation<?> operation) {
    return new Restartable<>(() -> operation.start(timeoutNanos));
  }

  private <T> PreparedCall<ResultWork<T>> withResult(Operation<T> operation) {
    return new Restartable<>(() -> operation.start(timeoutNanos));
  }

  @Override
  public PreparedCall<ResultWork<byte[]>> broadcastBytes(byte @Nullable [] payload, int root) {
    return withResult(checkBroadcastBytes(payload, root));
  }

  @Override
  public PreparedCall<ResultWork<byte[][]>> allGatherBytes(byte[] payload) {
    return withResult(checkAllGatherBytes(payload));
  }

  @Override
  public PreparedCall<ResultWork<Status>> receive(Span into, int from, int tag) {
    return withResult(checkReceive(into, from, tag));
  }

  @Override
  public PreparedCall<ResultWork<Status>> sendReceive(
      Span data, int to, Span into, int from, int tag) {
    return withResult(checkSendReceive(data, to, into, from, tag));
  }

  @Override
  public PreparedCall<ResultWork<List<Status>>> exchange(Batch batch) {
    return withResult(checkExchange(batch));
  }
}
