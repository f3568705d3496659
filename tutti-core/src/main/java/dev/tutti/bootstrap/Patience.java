package dev.tutti.bootstrap;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The deadline of one wait at start-up, and the pace at which to ask again until then. */
final class Patience {
  private static final long FIRST_NAP_NANOS = 200_000;
  private static final long MAX_NAP_NANOS = 100_000_000;

  private final long startNanos = System.nanoTime();
  private final Duration timeout;

  Patience(Duration timeout) {
    this.timeout = timeout;
  }

  /** Returns at least 1, because sockets and threads take 0 to mean for ever. */
  int millisLeft() {
    long leftNanos = timeout.toNanos() - (System.nanoTime() - startNanos);
    return Math.clamp(TimeUnit.NANOSECONDS.toMillis(leftNanos), 1, Integer.MAX_VALUE);
  }

  /** Sleeps for a small part of the time waited so far. Returns false once the time is up. */
  boolean nap() throws InterruptedIOException {
    long waitedNanos = System.nanoTime() - startNanos;
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("interrupted");
    }
    if (waitedNanos >= timeout.toNanos()) {
      return false;
    }
    LockSupport.parkNanos(Math.clamp(waitedNanos / 16, FIRST_NAP_NANOS, MAX_NAP_NANOS));
    return true;
  }
}
