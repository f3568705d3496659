package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;

/**
 * Each round, a rank sends all the blocks that it has to the rank that many places back, and so
 * doubles them (Bruck and others). Blocks go straight to their final places.
 *
 * <pre>
 *   rank 0 of 4:   round 1: block 1 from rank 1    round 2: blocks 2, 3 from rank 2
 * </pre>
 *
 * <p>It takes log p rounds for any p, and a rank receives each byte once.
 */
record BruckAllGather() implements Algorithm {
  @Override
  public String name() {
    return "bruck";
  }

  @Override
  public void write(ScheduleBuilder s) {
    s.copy(s.in(0), s.out(s.rank()));
    shareOwnBlock(s);
  }

  /** Writes the all-gather of blocks that are already in place. */
  static void shareOwnBlock(ScheduleBuilder s) {
    for (int held = 1; held < s.ranks(); held *= 2) {
      int pieces = Math.min(held, s.ranks() - held);
      for (int piece = 0; piece < pieces; piece++) {
        s.copy(s.out(s.ahead(piece)), s.peer(s.ahead(-held)).piece(piece, pieces));
      }
      for (int piece = 0; piece < pieces; piece++) {
        s.copy(s.peer(s.ahead(held)).piece(piece, pieces), s.out(s.ahead(held + piece)));
      }
    }
  }

  @Override
  public int widestMessage(int ranks) {
    return Math.max(1, ranks / 2);
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.lockstep(Rounds.toReach(ranks, 2));
  }
}
