package dev.tutti.engine;

import org.jspecify.annotations.Nullable;

/**
 * Finds out whether lending pays for one kind of call. A loan saves copies, but leaves the caller's
 * lines in a peer's cache, and all the work to the peer. So the answer depends on the machine and
 * on what the program does between calls. Now and then it times a few calls each way, from one's
 * start to the next's. Either way gives the same bits, and the ranks need not agree.
 */
final class LoanAdvisor {
  /** From this size on, blocks do not stay in a core's cache anyway. */
  private static final long UNCACHED_BYTES = 4 << 20;

  private static final int TRIAL_CALLS = 6;

  /** The first calls of a trial still pay for the way used before. */
  private static final int SETTLING_CALLS = 2;

  private static final int FIRST_PERIOD = 64;
  private static final int LAST_PERIOD = 1024;

  private static final class Trial {
    int period = FIRST_PERIOD;
    int call;
    long lastStart;
    long bestLending;
    long bestCopying;
  }

  private final long certainBytes;
  private final @Nullable Trial[] trialsBySize = new Trial[Long.SIZE];

  /**
   * Makes one.
   *
   * @param reduces whether lenders and borrowers alike have sums to do, so that none stands idle
   */
  LoanAdvisor(boolean reduces) {
    certainBytes = reduces ? UNCACHED_BYTES : Long.MAX_VALUE;
  }

  /** Returns whether the call that starts now should lend its blocks. */
  boolean approves(long blockBytes) {
    if (blockBytes >= certainBytes) {
      return true;
    }
    int index = Long.numberOfLeadingZeros(blockBytes);
    Trial trial = trialsBySize[index];
    if (trial == null) {
      trial = new Trial();
      trialsBySize[index] = trial;
    }
    int call = trial.call++;
    if (trial.call == trial.period) {
      trial.call = 0;
      trial.period = Math.min(2 * trial.period, LAST_PERIOD);
    }
    if (call <= 2 * TRIAL_CALLS) {
      time(trial, call);
    }
    return call < 2 * TRIAL_CALLS ? call < TRIAL_CALLS : trial.bestLending < trial.bestCopying;
  }

  private static void time(Trial trial, int call) {
    long now = System.nanoTime();
    long nanos = now - trial.lastStart;
    trial.lastStart = now;
    int timed = call - 1;
    if (call == 0) {
      trial.bestCopying = Long.MAX_VALUE;
      trial.bestLending = Long.MAX_VALUE;
    } else if (timed >= TRIAL_CALLS + SETTLING_CALLS) {
      trial.bestCopying = Math.min(trial.bestCopying, nanos);
    } else if (timed >= SETTLING_CALLS && timed < TRIAL_CALLS) {
      trial.bestLending = Math.min(trial.bestLending, nanos);
    }
  }
}
