package dev.tutti.transfer;

import dev.tutti.TuttiException;
import dev.tutti.config.Variables;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The one lock of an agent. All its state is guarded by this, unless a comment says otherwise. */
final class Monitor {
  /** Returns a limit that a program gave. One that is not above zero means no wait. */
  static long nanos(Duration limit) {
    return limit.isPositive() ? Variables.nanos(limit) : 0;
  }

  /** Waits for a condition, and returns whether it came true in time. */
  synchronized boolean await(BooleanSupplier condition, long nanos) {
    long deadline = System.nanoTime() + nanos;
    try {
      for (long left = nanos; !condition.getAsBoolean(); left = deadline - System.nanoTime()) {
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TuttiException("Interrupted while waiting for another agent", e);
    }
  }

  /** Has the waiters test their conditions again. */
  synchronized void changed() {
    notifyAll();
  }
}
