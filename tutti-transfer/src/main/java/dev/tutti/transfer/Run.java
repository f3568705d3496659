package dev.tutti.transfer;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One posting of a transfer: its data moves, then its notification goes, and then it is done. */
final class Run {
  final boolean writes;
  final Pieces pieces;
  final @Nullable Link link;
  final long startNanos = System.nanoTime();

  /** For a {@link QueuedRoute}: the pieces started, and what must end before the data has moved. */
  int issued;

  int parts;

  private final Node node;
  private final Route route;
  private final List<Region> regions;
  private final byte @Nullable [] notification;
  private @Nullable CompletableFuture<Void> future;
  private boolean moved;

  // These are also read without the lock.
  private volatile @Nullable RuntimeException failure;
  private volatile boolean done;
  private volatile long endNanos;

  /** What a transfer's runs have in common. */
  record Plan(
      boolean writes, Pieces pieces, List<Region> regions, @Nullable Link link, Route route) {}

  /** Takes a share in every region, or throws having taken none. */
  Run(Node node, Plan plan, byte @Nullable [] notification) {
    this.node = node;
    this.notification = notification;
    writes = plan.writes();
    pieces = plan.pieces();
    regions = plan.regions();
    link = plan.link();
    route = plan.route();
    node.requireOpen();
    if (link != null) {
      link.requireOpen();
    }
    regions.forEach(Region::requireUsable);
    if (link != null) {
      link.begin(this);
    }
    regions.forEach(region -> region.users++);
  }

  boolean isStopped() {
    return failure != null;
  }

  /** Starts no further piece. The run fails once those in flight have ended. */
  void stop(RuntimeException cause) {
    if (failure == null && !moved) {
      failure = cause;
      route.withdraw(this);
    }
  }

  /** As {@link #stop}, for a caller that does not have the lock. */
  void lockAndStop(RuntimeException cause) {
    synchronized (node.monitor) {
      stop(cause);
    }
  }

  boolean cancel() {
    boolean inTime = failure == null && !moved;
    stop(new CancellationException("The transfer was cancelled"));
    return inTime;
  }

  /** Says that the route has finished with the regions, and the target can see what was written. */
  void moved() {
    moved = true;
    regions.forEach(Region::release);
    if (failure != null || notification == null || link == null) {
      end(failure);
    } else {
      link.request(
          Frame.of(Frame.Kind.NOTIFY),
          ByteBuffer.wrap(notification),
          null,
          (_, refusal) -> end(refusal));
      link.flush();
    }
  }

  private void end(@Nullable RuntimeException outcome) {
    failure = outcome;
    endNanos = System.nanoTime();
    done = true;
    if (link != null) {
      link.end(this);
    }
    settleFuture();
    node.monitor.changed();
  }

  boolean isDone() {
    return done;
  }

  long elapsedNanos() {
    return endNanos - startNanos;
  }

  void throwIfFailed() {
    RuntimeException outcome = failure;
    if (outcome != null) {
      throw outcome;
    }
  }

  CompletableFuture<Void> toFuture() {
    if (future == null) {
      future = new CompletableFuture<>();
      settleFuture();
    }
    return future.copy();
  }

  /** Callbacks may block, so they get a thread of their own. */
  private void settleFuture() {
    CompletableFuture<Void> waiting = future;
    RuntimeException outcome = failure;
    if (waiting != null && done) {
      Thread.startVirtualThread(
          outcome == null
              ? () -> waiting.complete(null)
              : () -> waiting.completeExceptionally(outcome));
    }
  }
}
