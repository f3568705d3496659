package dev.tutti.engine;

import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Links;

/** How the thread that drives an engine passes the time: it spins, then yields, then sleeps. */
final class Waiter {
  /** About 20 microseconds, which outlasts a peer's work on a slice. */
  private static final int SPINS = 1000;

  /** About half a millisecond. Waking from sleep takes tens of microseconds. */
  private static final int YIELDS = 1500;

  /** Where ranks share cores, the awaited one needs this core, and sleeping frees it for longer. */
  private static final int CROWDED_YIELDS = 50;

  /**
   * At first the JIT shares the core. Spinning would also have it compile the wait before the work,
   * which made a job's first 1,000 calls take three times as long.
   */
  private static final int COLD_WAITS = 3000;

  private static final int PATIENCE_NANOS = 2000;
  private static final long FIRST_SLEEP_NANOS = 1_000_000;

  /** Bounds how late an interrupt or a death is noticed, since neither rings. */
  private static final long MAX_SLEEP_NANOS = 50_000_000;

  /** A longer time between two looks means that this rank was stopped, which is no peer's fault. */
  private static final long MAX_GAP_NANOS = 10 * MAX_SLEEP_NANOS;

  private final Links links;
  private final Doorbell doorbell;

  /** Whether it gives way at once, and for how many more waits if that is only for now. */
  private boolean crowded;

  private int coldWaits;
  private int pauses;
  private boolean asleep;
  private boolean stalled;
  private long stalledSince;
  private long lookedAt;
  private long sleepNanos;

  Waiter(Links links, boolean crowded) {
    this.links = links;
    this.doorbell = links.doorbell();
    this.crowded = true;
    coldWaits = crowded ? 0 : COLD_WAITS;
  }

  /**
   * Returns for how many nanoseconds a blocking call polls for a message before it comes to the
   * wait loop.
   */
  int patience() {
    return crowded ? 0 : PATIENCE_NANOS;
  }

  /** Starts afresh, after progress. */
  void reset() {
    stop();
    stalled = false;
    pauses = 0;
    if (coldWaits > 0) {
      crowded = --coldWaits > 0;
    }
  }

  /** Stops listening for rings, as a driver leaves. The stall's clock runs on for the next. */
  void stop() {
    if (asleep) {
      asleep = false;
      doorbell.withdraw();
      links.setAsleep(false);
    }
  }

  /**
   * Lets a moment pass, unless the time has come to sleep.
   *
   * @param background whether the caller's own work needs this core, in which case a yield would
   *     give it away for a whole time slice, where a ring wins it back at once
   */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed depends on the yield.
  boolean pause(boolean background) {
    int spins = crowded || Thread.currentThread().isVirtual() ? 0 : SPINS;
    int yields = background ? 0 : spins == 0 ? CROWDED_YIELDS : YIELDS;
    if (pauses >= spins + yields) {
      return false;
    }
    if (pauses++ < spins) {
      Thread.onSpinWait();
    } else {
      Thread.yield();
    }
    return true;
  }

  /** Returns how long there has been no progress, counted from the first call of this. */
  long stalledNanos() {
    long now = System.nanoTime();
    if (!stalled) {
      stalled = true;
      stalledSince = now;
    } else if (now - lookedAt > MAX_GAP_NANOS) {
      stalledSince += now - lookedAt - MAX_GAP_NANOS;
    }
    lookedAt = now;
    return now - stalledSince;
  }

  /** Counts the stall from now. */
  void restartClock() {
    stalledSince = lookedAt;
  }

  /** Announces a sleep, and returns so that the driver looks for work. The next call sleeps. */
  void sleep(long limitNanos) {
    if (doorbell.isAnnounced()) {
      doorbell.sleep(Math.min(sleepNanos, limitNanos));
      sleepNanos = Math.min(2 * sleepNanos, MAX_SLEEP_NANOS);
    } else {
      doorbell.announce();
      if (!asleep) {
        asleep = true;
        links.setAsleep(true);
      }
      sleepNanos = FIRST_SLEEP_NANOS;
    }
  }
}
