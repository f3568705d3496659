package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A block travels to the rank d places ahead in one hop for each set bit of d, and the blocks that
 * make the same hop share a message (Bruck and others).
 *
 * <pre>
 *   4 ranks:   round 1: d = 1, 3 move one place    round 2: d = 2, 3 move two
 * </pre>
 *
 * <p>It takes log p rounds, each of which sends half the span, so it suits short blocks.
 */
record BruckAllToAll() implements Algorithm {
  @Override
  public String name() {
    return "bruck";
  }

  @Override
  public void write(ScheduleBuilder s) {
    Operand[] held = new Operand[s.ranks()];
    Arrays.setAll(held, distance -> s.in(s.ahead(distance)));
    for (int bit = 1; bit < s.ranks(); bit *= 2) {
      int hop = bit;
      int[] moving = IntStream.range(1, s.ranks()).filter(d -> (d & hop) != 0).toArray();
      for (int piece = 0; piece < moving.length; piece++) {
        s.copy(held[moving[piece]], s.peer(s.ahead(hop)).piece(piece, moving.length));
      }
      for (int piece = 0; piece < moving.length; piece++) {
        held[moving[piece]] = s.scratch(moving[piece]);
        s.copy(s.peer(s.ahead(-hop)).piece(piece, moving.length), held[moving[piece]]);
      }
    }
    for (int distance = 0; distance < s.ranks(); distance++) {
      s.copy(held[distance], s.out(s.ahead(-distance)));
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
