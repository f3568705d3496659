package dev.tutti.store;

import java.io.InterruptedIOException;
import java.util.concurrent.locks.LockSupport;

/** The time that is left to a wait, and naps that lengthen with it for waits that must poll. */
public final class Patience {
  private static final long MIN_NAP_NANOS = 100_000;

  private final long startNanos = System.nanoTime();
  private final long timeoutNanos;

  public Patience(long timeoutNanos) {
    this.timeoutNanos = timeoutNanos;
  }

  public long remainingNanos() {
    return Math.max(0, timeoutNanos - (System.nanoTime() - startNanos));
  }

  /** Naps before another cheap look. Returns false if the time is up. */
  public boolean nap() throws InterruptedIOException {
    return nap(MIN_NAP_NANOS, 20_000_000);
  }

  /** Naps before another try at a server. Returns false if the time is up. */
  public boolean napForServer() throws InterruptedIOException {
    return nap(5_000_000, 500_000_000);
  }

  private boolean nap(long leastNanos, long mostNanos) throws InterruptedIOException {
    long remaining = remainingNanos();
    long nap = Math.clamp((timeoutNanos - remaining) / 16, leastNanos, mostNanos);
    LockSupport.parkNanos(Math.min(nap, remaining));
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("interrupted");
    }
    return remaining > 0;
  }
}
