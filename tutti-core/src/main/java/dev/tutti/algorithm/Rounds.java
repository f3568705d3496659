package dev.tutti.algorithm;

/** Counts rounds. */
final class Rounds {
  private Rounds() {}

  /** Returns the logarithm of {@code ranks} to the base {@code radix}, rounded up. */
  static int toReach(int ranks, int radix) {
    int rounds = 0;
    for (long reached = 1; reached < ranks; reached *= radix) {
      rounds++;
    }
    return rounds;
  }
}
