package dev.tutti.simulation;

import java.util.SplittableRandom;

/**
 * Something that goes wrong at one rank.
 *
 * @param after how many accesses to shared memory the victim makes first; for a mistake of its
 *     program, this picks the step
 * @param inShrink whether those accesses are counted from its first shrink
 * @param nanos how long a pause or a partition lasts
 */
record Fault(Kind kind, int victim, long after, boolean inShrink, long nanos) {
  /** Two such outages in a row still end before the timeout, and one outlasts the warning. */
  private static final long MAX_BRIEF_NANOS = Scenario.TIMEOUT_NANOS * 2 / 5;

  enum Kind {
    DEATH,
    PAUSE,
    /** Of the victim's host from all the others. */
    PARTITION,
    ABORT,
    INTERRUPT,
    EARLY_CLOSE,
    WRONG_CALL
  }

  static Fault any(SplittableRandom random, int ranks, boolean inShrink) {
    Kind kind = random.nextInt(6) == 0 ? Kind.DEATH : Scenario.pick(random, Kind.values());
    long nanos =
        random.nextBoolean()
            ? random.nextLong(MAX_BRIEF_NANOS)
            : random.nextLong(Scenario.TIMEOUT_NANOS * 9 / 10, Scenario.TIMEOUT_NANOS * 3);
    long after = Scheduler.anyScale(random, inShrink ? 400 : 2000) + random.nextInt(30);
    return new Fault(kind, random.nextInt(ranks), after, inShrink, nanos);
  }

  boolean isMistake() {
    return kind == Kind.EARLY_CLOSE || kind == Kind.WRONG_CALL;
  }

  /** Returns whether it may rightly make a rank time out. */
  boolean isOutage() {
    return (kind == Kind.PAUSE || kind == Kind.PARTITION) && nanos > MAX_BRIEF_NANOS;
  }
}
