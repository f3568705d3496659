package dev.tutti.cli.run;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How a job ends: with its first failure, or with the success of every rank. */
final class Outcome {
  record Failure(int status, String description) {}

  private final CountDownLatch decided = new CountDownLatch(1);
  private final CountDownLatch running;
  private @Nullable Failure firstFailure;

  Outcome(int ranks) {
    running = new CountDownLatch(ranks);
  }

  void rankExited(int rank, long pid, int status) {
    if (status != 0) {
      // The JDK reports death by a signal as shells do.
      String signal = status > 128 && status <= 128 + 64 ? " (signal " + (status - 128) + ")" : "";
      fail(status, "rank " + rank + " (pid " + pid + ") failed with status " + status + signal);
    }
    running.countDown();
    if (running.getCount() == 0) {
      decided.countDown();
    }
  }

  synchronized void fail(int status, String description) {
    if (firstFailure == null) {
      firstFailure = new Failure(status, description);
    }
    decided.countDown();
  }

  /** Waits until all ranks have exited, but no longer than {@code grace} after a failure. */
  void await(Duration grace) throws InterruptedException {
    decided.await();
    var _ = running.await(grace.toNanos(), TimeUnit.NANOSECONDS);
  }

  synchronized Optional<Failure> failure() {
    return Optional.ofNullable(firstFailure);
  }
}
