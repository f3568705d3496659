package dev.tutti.cli.run;

/**
 * The failures that a job outlives.
 *
 * @param maxFailures how many ranks may fail before the launcher ends the job
 * @param replace whether each of those is started again, as the same rank
 */
public record Tolerance(int maxFailures, boolean replace) {
  /** The first failure ends the job. */
  public static final Tolerance NONE = new Tolerance(0, false);

  public Tolerance {
    if (maxFailures < 0) {
      throw new IllegalArgumentException("--max-failures must be 0 or more, not " + maxFailures);
    }
    if (replace && maxFailures == 0) {
      throw new IllegalArgumentException("--replace needs --max-failures, to say how often");
    }
  }
}
