package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/**
 * Each block goes round the ring once to be summed, and once more to be shared. There are two
 * blocks for each rank, which take turns, so that a link carries one while the other is being added
 * to.
 *
 * <pre>
 *   block 0 of 4 ranks:   summed 0 &gt; 1 &gt; 2 &gt; 3    shared 3 &gt; 0 &gt; 1 &gt; 2
 * </pre>
 *
 * <p>It takes 2(p - 1) rounds. A rank sends under twice the span, which is optimal, and only ever
 * to the next rank. It combines out of rank order.
 */
record RingAllReduce() implements Algorithm {
  private static final int WAYS = 2;

  @Override
  public String name() {
    return "ring";
  }

  @Override
  public void write(ScheduleBuilder s) {
    int last = s.ranks() - 1;
    for (int hop = 0; hop <= 2 * last; hop++) {
      for (int way = 0; way < WAYS; way++) {
        int block = s.ahead(-hop) * WAYS + way;
        List<Operand> sources = new ArrayList<>();
        List<Operand> targets = new ArrayList<>();
        if (hop > 0) {
          sources.add(message(s, s.ahead(-1), hop - 1));
        }
        if (hop <= last) {
          sources.add(s.in(block));
        }
        if (hop >= last) {
          targets.add(s.out(block));
        }
        if (hop < 2 * last) {
          targets.add(message(s, s.ahead(1), hop));
        }
        s.reduce(sources, targets);
      }
    }
  }

  private static Operand message(ScheduleBuilder s, int peer, int hop) {
    return hop < s.ranks() - 1 ? s.term(peer, hop > 0) : s.peer(peer);
  }

  @Override
  public int parts(int ranks) {
    return WAYS * ranks;
  }

  @Override
  public Order order() {
    return Order.ANY;
  }

  @Override
  public Timing timing(int ranks) {
    return new Timing(2 * (ranks - 1), 0, ranks - 1);
  }
}
