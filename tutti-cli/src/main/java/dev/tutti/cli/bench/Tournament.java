package dev.tutti.cli.bench;

/**
 * Has each player meet every other once, in as few rounds of disjoint pairs as there can be. This
 * is the circle method: two meet in the round that is their sum, modulo the number of rounds.
 */
record Tournament(int players) {
  static final int NOBODY = -1;

  int rounds() {
    return (players - 1) | 1;
  }

  /** Returns whom a player meets in a round. Of an odd number, one sits out. */
  int opponent(int player, int round) {
    int rounds = rounds();
    if (player == rounds) { // Outside the circle, it meets the one that is paired with itself.
      return (round % 2 == 0 ? round : round + rounds) / 2;
    }
    int other = Math.floorMod(round - player, rounds);
    return other != player ? other : rounds < players ? rounds : NOBODY;
  }
}
