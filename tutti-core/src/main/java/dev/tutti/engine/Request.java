package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.ResultWork;
import dev.tutti.control.CallLog;
import dev.tutti.trace.TracedCall;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A non-blocking call under way. The engine's holder completes it, and any thread may watch it. */
final class Request<T> extends Chain.Link<Request<?>> implements ResultWork<T> {
  private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

  final long timeoutNanos;

  /** The collective that it has yet to run, and what gives the one after, if there is one. */
  @Nullable Call call;

  @Nullable Supplier<Call> sequel;

  /** Set only if the engine is traced, and the second only for sends and receives. */
  @Nullable TracedCall traced;

  @Nullable List<Transfer> tracedTransfers;

  /** What ran its collective, unless that was empty. */
  @Nullable String algorithm;

  private final Engine engine;
  private final Supplier<T> result;
  private int partsLeft;
  private @Nullable T value;
  private @Nullable Supplier<? extends RuntimeException> failure;
  private volatile boolean done;
  private volatile boolean watched;
  private volatile @Nullable CompletableFuture<Void> future;
  private volatile @Nullable Thread sleeper;

  /**
   * Makes one that is done when {@link #completePart} has been called {@code parts} times.
   *
   * @param result what yields its value at that moment
   */
  Request(Engine engine, long timeoutNanos, int parts, Supplier<T> result) {
    this.engine = engine;
    this.timeoutNanos = timeoutNanos;
    this.partsLeft = parts;
    this.result = result;
  }

  /** Moves on to the second collective, and returns whether there is one to run. */
  boolean continueWithSequel() {
    if (sequel == null) {
      return false;
    }
    Call first = requireNonNull(call);
    call = sequel.get();
    call.number = first.number;
    call.stamp = CallLog.fold(first.stamp, call.sizes);
    sequel = null;
    if (traced != null) {
      traced.resize(Probe.bytesOf(call));
    }
    return !call.empty;
  }

  void completePart() {
    if (--partsLeft == 0 && !done) {
      value = result.get();
      if (traced != null) {
        endTrace(traced);
      }
      finish();
    }
  }

  private void endTrace(TracedCall trace) {
    if (tracedTransfers != null) {
      Probe.end(trace, tracedTransfers);
    } else {
      trace.end(algorithm);
    }
  }

  void fail(Supplier<? extends RuntimeException> reason) {
    if (!done) {
      failure = reason;
      TracedCall trace = traced;
      if (trace != null) {
        // Asking for the reason now would count as having told the program.
        trace.abandon();
        failure = () -> trace.explain(reason.get());
      }
      finish();
    }
  }

  private void finish() {
    engine.retire(this);
    call = null;
    done = true;
    LockSupport.unpark(sleeper);
    CompletableFuture<Void> waiting = future;
    if (waiting != null) {
      // Callbacks may block or call Tutti, so the engine's holder must not run them.
      Thread.startVirtualThread(() -> settle(waiting));
    }
  }

  private void settle(CompletableFuture<Void> waiting) {
    if (failure == null) {
      waiting.complete(null);
    } else {
      waiting.completeExceptionally(failure.get());
    }
  }

  boolean isFinished() {
    return done;
  }

  /** Returns whether anyone has asked after it. Until then nobody waits, so it has no deadline. */
  boolean isWatched() {
    return watched;
  }

  void watch() {
    if (!watched) {
      watched = true;
    }
  }

  /** Sleeps while another thread drives the engine, which may stop doing so at any time. */
  void nap(long nanos) {
    sleeper = Thread.currentThread();
    if (!done) {
      LockSupport.parkNanos(nanos);
    }
  }

  @Override
  public boolean isDone() {
    if (!done) {
      watch();
      engine.drivers.nudge();
    }
    return done;
  }

  @Override
  public void await() {
    await(Long.MAX_VALUE);
  }

  @Override
  public boolean await(Duration limit) {
    return await(
        limit.isNegative() ? 0 : limit.compareTo(FOREVER) < 0 ? limit.toNanos() : Long.MAX_VALUE);
  }

  private boolean await(long limitNanos) {
    if (!done) {
      watch();
      engine.drivers.await(this, limitNanos);
      if (!done) {
        return false;
      }
    }
    if (failure != null) {
      throw failure.get();
    }
    return true;
  }

  @Override
  public T result() {
    await();
    return requireNonNull(value);
  }

  @Override
  public synchronized CompletableFuture<Void> toFuture() {
    CompletableFuture<Void> waiting = future;
    if (waiting == null) {
      waiting = new CompletableFuture<>();
      future = waiting;
      watch();
    }
    if (done) {
      settle(waiting);
    } else {
      engine.drivers.progressThread.hurry();
    }
    return waiting.copy();
  }
}
