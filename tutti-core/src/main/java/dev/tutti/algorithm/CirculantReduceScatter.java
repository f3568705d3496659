package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.Arrays;
import java.util.List;

/**
 * Each round, a rank sends the further half of the blocks that it still holds to the rank that is
 * that far ahead, and combines what it receives into the nearer half (Träff).
 *
 * <pre>
 *   rank 0 of 4:   round 1: blocks 2, 3 to rank 2    round 2: block 1 to rank 1
 * </pre>
 *
 * <p>It takes log p rounds for any p and sends each block once. It combines out of rank order.
 */
record CirculantReduceScatter() implements Algorithm {
  @Override
  public String name() {
    return "circulant";
  }

  @Override
  public void write(ScheduleBuilder s) {
    Operand[] held = new Operand[s.ranks()];
    Arrays.setAll(held, distance -> s.in(s.ahead(distance)));
    if (s.ranks() == 1) {
      s.copy(held[0], s.out(0));
    }
    for (int count = s.ranks(); count > 1; count = Math.ceilDiv(count, 2)) {
      int kept = Math.ceilDiv(count, 2);
      int pieces = count - kept;
      for (int piece = 0; piece < pieces; piece++) {
        Operand block = held[kept + piece];
        s.copy(block, s.peer(s.ahead(kept)).piece(piece, pieces).asPartial(block.partial()));
      }
      for (int piece = 0; piece < pieces; piece++) {
        boolean partial = held[kept + piece].partial();
        Operand received = s.peer(s.ahead(-kept)).piece(piece, pieces).asPartial(partial);
        Operand sum = kept == 1 ? s.out(0) : s.partial(piece);
        s.reduce(List.of(received, held[piece]), sum);
        held[piece] = sum;
      }
    }
  }

  @Override
  public int widestMessage(int ranks) {
    return Math.max(1, ranks / 2);
  }

  @Override
  public boolean suitsEveryOperator() {
    return false;
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.lockstep(Rounds.toReach(ranks, 2));
  }
}
