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
    reduceOwnBlock(s, s.out(0));
  }

  static void reduceOwnBlock(ScheduleBuilder s, Operand result) {
    Operand[] held = new Operand[s.ranks()];
    Arrays.setAll(held, distance -> s.in(s.ahead(distance)));
    if (s.ranks() == 1) {
      s.copy(held[0], result);
    }
    for (int count = s.ranks(); count > 1; count = Math.ceilDiv(count, 2)) {
      int kept = Math.ceilDiv(count, 2);
      int pieces = count - kept;
      for (int piece = 0; piece < pieces; piece++) {
        Operand block = held[kept + piece];
        Operand message = s.term(s.ahead(kept), block.partial()).piece(piece, pieces);
        s.reduce(List.of(block), List.of(message), s.in(s.ahead(kept + piece)));
      }
      for (int piece = 0; piece < pieces; piece++) {
        boolean partial = held[kept + piece].partial();
        Operand received = s.term(s.ahead(-kept), partial).piece(piece, pieces);
        Operand sum = kept == 1 ? result : s.partial(piece);
        s.reduce(List.of(received, held[piece]), List.of(sum), s.in(s.ahead(piece)));
        held[piece] = sum;
      }
    }
  }

  @Override
  public int widestMessage(int ranks) {
    return Math.max(1, ranks / 2);
  }

  @Override
  public Order order() {
    return Order.ANY;
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.lockstep(Rounds.toReach(ranks, 2));
  }
}
