package dev.tutti.schedule;

/**
 * The waits in an algorithm, which no single rank's schedule shows.
 *
 * @param rounds the longest chain of messages in which each waits for the one before
 * @param relays how many other ranks work on a slice, one after another, on its longest path
 * @param stalls the rounds that every further slice waits through again
 * @param localRounds further rounds, known to stay within a host
 */
public record Timing(int rounds, int relays, int stalls, int localRounds) {
  public Timing(int rounds, int relays, int stalls) {
    this(rounds, relays, stalls, 0);
  }

  public Timing withLocalRounds(int count) {
    return new Timing(rounds, relays, stalls, count);
  }

  /** All ranks work at once, and finish a slice before they start the next. */
  public static Timing lockstep(int rounds) {
    return new Timing(rounds, 0, rounds);
  }

  /** All ranks work at once, on several slices at a time. */
  public static Timing overlapped(int rounds) {
    return new Timing(rounds, 0, 0);
  }

  /** Slices stream one way through a line of ranks. */
  public static Timing relayed(int hops) {
    return new Timing(hops, Math.max(0, hops - 1), 0);
  }
}
