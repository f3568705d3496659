package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/**
 * Every rank sends block r straight to rank r, which combines them all in rank order.
 *
 * <p>It takes one round of p - 1 messages and sends each byte once, which is optimal.
 */
record DirectReduceScatter() implements Algorithm {
  @Override
  public String name() {
    return "direct";
  }

  @Override
  public void write(ScheduleBuilder s) {
    reduceOwnBlock(s, List.of(s.out(0)));
  }

  /** Writes the reduce-scatter, with this rank's reduced block going to the given targets. */
  static void reduceOwnBlock(ScheduleBuilder s, List<Operand> targets) {
    for (int distance = 1; distance < s.ranks(); distance++) {
      s.copy(s.in(s.ahead(distance)), s.term(s.ahead(distance), false));
    }
    s.fallBehind();
    List<Operand> sources = new ArrayList<>();
    for (int rank = 0; rank < s.ranks(); rank++) {
      sources.add(rank == s.rank() ? s.in(rank) : s.term(rank, false));
    }
    s.reduce(sources, targets);
  }

  @Override
  public Order order() {
    return Order.LEFT_TO_RIGHT;
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.overlapped(1);
  }
}
