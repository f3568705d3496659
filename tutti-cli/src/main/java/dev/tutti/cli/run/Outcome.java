package dev.tutti.cli.run;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How a job ends: with one failure too many, or with the success of the ranks that are left. */
final class Outcome {
  record Failure(int status, String description) {}

  /** A rank's failure that the job outlives. */
  record Loss(int rank, String description) {}

  private final Tolerance tolerance;
  private final Queue<Loss> losses = new ArrayDeque<>();
  private int running;
  private int failures;
  private boolean anyFinished;
  private boolean failed;
  private @Nullable Failure firstFailure;

  Outcome(int ranks, Tolerance tolerance) {
    running = ranks;
    this.tolerance = tolerance;
  }

  synchronized void rankExited(int rank, long pid, int status) {
    running--;
    notifyAll();
    if (status == 0) {
      anyFinished = true;
      return;
    }
    // The JDK reports death by a signal as shells do.
    String signal = status > 128 && status <= 128 + 64 ? " (signal " + (status - 128) + ")" : "";
    String description =
        "rank " + rank + " (pid " + pid + ") failed with status " + status + signal;
    if (failed || ++failures > tolerance.maxFailures() || !canGoOn()) {
      fail(status, description);
      return;
    }
    note(status, description);
    losses.add(new Loss(rank, description));
    running += tolerance.replace() ? 1 : 0;
  }

  /** A replacement needs every rank for its new generation, and a job needs one that succeeds. */
  private boolean canGoOn() {
    return tolerance.replace() ? !anyFinished : running > 0 || anyFinished;
  }

  synchronized void fail(int status, String description) {
    note(status, description);
    failed = true;
    notifyAll();
  }

  private void note(int status, String description) {
    if (firstFailure == null) {
      firstFailure = new Failure(status, description);
    }
  }

  /** Waits for the next loss, and returns null once the job has failed or every rank has exited. */
  synchronized @Nullable Loss nextLoss() throws InterruptedException {
    while (!failed && losses.isEmpty() && running > 0) {
      wait();
    }
    return failed ? null : losses.poll();
  }

  /** Waits until all ranks have exited, but no longer than {@code grace}. */
  synchronized void awaitExits(Duration grace) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + grace.toNanos();
    while (running > 0 && deadlineNanos - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
    }
  }

  /** Returns the first failure, if the job has failed. */
  synchronized Optional<Failure> failure() {
    return Optional.ofNullable(failed ? firstFailure : null);
  }
}
