package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.List;

/**
 * As {@link TwoShotAllReduce}, with replies to the root alone. All ranks share the arithmetic.
 *
 * <p>It takes two rounds, and the root receives under twice the span.
 */
record TwoShotReduce() implements Algorithm {
  @Override
  public String name() {
    return "two-shot";
  }

  @Override
  public void write(ScheduleBuilder s) {
    if (s.rank() == s.root()) {
      DirectReduceScatter.reduceOwnBlock(s, List.of(s.out(s.rank())));
      TwoShotAllReduce.collectReplies(s);
    } else {
      DirectReduceScatter.reduceOwnBlock(s, List.of(s.peer(s.root()).asReply()));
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
