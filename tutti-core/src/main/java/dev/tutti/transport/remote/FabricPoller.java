package dev.tutti.transport.remote;

import dev.tutti.transport.Fabric;
import java.util.function.IntConsumer;

/**
 * Polls a fabric for the sentinel. Not every provider has something to sleep on, so it naps for a
 * share of the time that has passed without news. That delays a message by the same share at most.
 */
final class FabricPoller {
  private static final int SHARE = 8;
  private static final long MIN_NAP_NANOS = 20_000;
  private static final long MAX_NAP_NANOS = 10_000_000;

  private final Fabric fabric;
  private final IntConsumer serveLink;
  private volatile long newsAtNanos = System.nanoTime();

  FabricPoller(Fabric fabric, IntConsumer serveLink) {
    this.fabric = fabric;
    this.serveLink = serveLink;
  }

  /** Starts again with the shortest nap. Any thread may call it. */
  void expectNews() {
    newsAtNanos = System.nanoTime();
  }

  /** Polls, and returns how long to wait before the next time. */
  long poll(boolean someDriverSleeps) {
    boolean driven = fabric.wasDriven();
    boolean news = fabric.poll(serveLink);
    if (driven && !someDriverSleeps) {
      return MAX_NAP_NANOS;
    }
    if (news) {
      expectNews();
    }
    return Math.clamp((System.nanoTime() - newsAtNanos) / SHARE, MIN_NAP_NANOS, MAX_NAP_NANOS);
  }
}
