package dev.tutti.transfer;

import dev.tutti.Work;
import dev.tutti.config.Variables;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A prepared read or write. It moves nothing until it is posted, and may be posted again once it is
 * done. As a {@link Work} it stands for its latest posting. Nothing orders separate transfers.
 */
public final class Transfer implements Work {
  /** A waiter that polls a fabric offers its core this often, since the target may need it. */
  private static final int POLLS_FOR_A_YIELD = 64;

  /**
   * How the latest posting went.
   *
   * @param prepare the time in {@link Agent#read} or {@link Agent#write}
   * @param post the time in {@link #post()}
   * @param transfer from the start of posting until it was done
   * @param pieces how many copies the back end made of the blocks, after merging neighbours
   */
  public record Timing(
      Duration prepare, Duration post, Duration transfer, long bytes, int pieces) {}

  private final Node node;
  private final Run.Plan plan;
  private final long prepareNanos;
  private volatile @Nullable Run latest;
  private volatile long postNanos;

  private Transfer(Node node, Run.Plan plan, long prepareNanos) {
    this.node = node;
    this.plan = plan;
    this.prepareNanos = prepareNanos;
  }

  static Transfer prepare(Node node, boolean writes, BlockList local, BlockList remote) {
    long start = System.nanoTime();
    Run.Plan plan = Planner.plan(node, writes, local, remote);
    return new Transfer(node, plan, System.nanoTime() - start);
  }

  static Transfer ofNothing(Node node, Link link) {
    Pieces none = Pieces.of(BlockList.of(), BlockList.of(), 1);
    return of(node, new Run.Plan(true, none, List.of(), link, link.routes().control()));
  }

  static Transfer of(Node node, Run.Plan plan) {
    return new Transfer(node, plan, 0);
  }

  /** Returns {@code shm}, {@code tcp}, {@code ofi}, {@code ucx}, {@code file} or {@code local}. */
  public String backend() {
    return plan.route().name();
  }

  /**
   * Starts it. Within a host the calling thread may do the copying, and so finish it.
   *
   * @throws TransferException if a region or the peer is known to be gone
   * @throws IllegalStateException if it is still under way
   */
  public Transfer post() {
    return start(null);
  }

  /** Starts it, and has the peer notified once all the data has moved. */
  public Transfer post(byte[] notification) {
    if (plan.link() == null) {
      throw new IllegalArgumentException("a transfer within one agent has no peer to notify");
    } else if (notification.length > Notification.MAX_BYTES) {
      throw new IllegalArgumentException(
          "a notification may have %d bytes, not %d"
              .formatted(Notification.MAX_BYTES, notification.length));
    }
    return start(notification.clone());
  }

  private Transfer start(byte @Nullable [] notification) {
    Run run;
    synchronized (node.monitor) {
      Run previous = latest;
      if (previous != null && !previous.isDone()) {
        throw new IllegalStateException("the transfer is under way; await it before posting again");
      }
      run = new Run(node, plan, notification);
      latest = run;
    }
    plan.route().start(run);
    postNanos = System.nanoTime() - run.startNanos;
    return this;
  }

  /**
   * Starts no further block, and returns whether that came in time. If so the notification is not
   * sent, and {@link #await()} throws {@link CancellationException} once the blocks in flight have
   * landed. Any part of the data may have moved.
   */
  public boolean cancel() {
    synchronized (node.monitor) {
      return posted().cancel();
    }
  }

  @Override
  public boolean isDone() {
    Run run = posted();
    if (!run.isDone()) {
      plan.route().drive();
    }
    return run.isDone();
  }

  /** Waits until it is done. A peer that makes no progress for {@code TUTTI_TIMEOUT} fails it. */
  @Override
  public void await() {
    await(Variables.MAX_NANOS);
  }

  @Override
  public boolean await(Duration limit) {
    return await(Monitor.nanos(limit));
  }

  @SuppressWarnings("ThreadPriorityCheck") // See POLLS_FOR_A_YIELD.
  private boolean await(long nanos) {
    Run run = posted();
    long deadline = run.isDone() ? 0 : System.nanoTime() + nanos;
    for (int polls = 1; !run.isDone() && plan.route().drive(); polls++) {
      if (polls % POLLS_FOR_A_YIELD == 0) {
        if (deadline - System.nanoTime() <= 0 || Thread.currentThread().isInterrupted()) {
          break;
        }
        Thread.yield();
      }
    }
    if (!run.isDone() && !node.monitor.await(run::isDone, deadline - System.nanoTime())) {
      return false;
    }
    run.throwIfFailed();
    return true;
  }

  @Override
  public CompletableFuture<Void> toFuture() {
    synchronized (node.monitor) {
      return posted().toFuture();
    }
  }

  /** Returns the times of a posting that is done. */
  public Timing timing() {
    Run run = posted();
    if (!run.isDone()) {
      throw new IllegalStateException("the transfer is under way; await it first");
    }
    return new Timing(
        Duration.ofNanos(prepareNanos),
        Duration.ofNanos(postNanos),
        Duration.ofNanos(run.elapsedNanos()),
        run.pieces.totalBytes(),
        run.pieces.count());
  }

  private Run posted() {
    Run run = latest;
    if (run == null) {
      throw new IllegalStateException("the transfer has not been posted");
    }
    return run;
  }
}
