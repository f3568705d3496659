package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts the span into p blocks. Rank r reduces block r, as in {@link DirectReduceScatter}, and
 * replies to every rank with the result.
 *
 * <p>It takes two rounds of p - 1 messages, and a rank sends under twice the span, which is
 * optimal.
 */
record TwoShotAllReduce() implements Algorithm {
  @Override
  public String name() {
    return "two-shot";
  }

  @Override
  public void write(ScheduleBuilder s) {
    List<Operand> targets = new ArrayList<>(List.of(s.out(s.rank())));
    for (int distance = 1; distance < s.ranks(); distance++) {
      targets.add(s.peer(s.ahead(distance)).asReply());
    }
    DirectReduceScatter.reduceOwnBlock(s, targets);
    collectReplies(s);
  }

  /** Receives every other rank's reduced block. */
  static void collectReplies(ScheduleBuilder s) {
    s.fallBehind();
    for (int distance = 1; distance < s.ranks(); distance++) {
      s.copy(s.peer(s.ahead(-distance)).asReply(), s.out(s.ahead(-distance)));
    }
  }

  @Override
  public int parts(int ranks) {
    return ranks;
  }

  @Override
  public Order order() {
    return Order.LEFT_TO_RIGHT;
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.overlapped(2);
  }
}
