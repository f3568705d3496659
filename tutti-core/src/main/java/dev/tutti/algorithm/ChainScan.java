package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/**
 * Streams the running result from each rank to the next.
 *
 * <p>It takes p - 1 hops, and each rank sends each byte once, which is optimal for long spans.
 */
record ChainScan(boolean inclusive) implements Algorithm {
  @Override
  public String name() {
    return "chain";
  }

  @Override
  public void write(ScheduleBuilder s) {
    List<Operand> onward = new ArrayList<>();
    if (s.rank() + 1 < s.ranks()) {
      onward.add(s.peer(s.rank() + 1).asPartial(s.rank() > 0));
    }
    if (s.rank() == 0) {
      s.copy(s.in(0), onward);
      if (inclusive) {
        s.copy(s.in(0), s.out(0));
      }
      return;
    }
    Operand before = s.peer(s.rank() - 1).asPartial(s.rank() > 1);
    if (onward.isEmpty()) {
      s.reduce(inclusive ? List.of(before, s.in(0)) : List.of(before), s.out(0));
      return;
    }
    if (inclusive) {
      onward.add(s.partial(0));
      s.reduce(List.of(before, s.in(0)), onward);
    } else {
      s.copy(before, s.partial(0));
      s.reduce(List.of(s.partial(0), s.in(0)), onward);
    }
    s.copy(s.partial(0), s.out(0));
  }

  @Override
  public Order order() {
    return Order.LEFT_TO_RIGHT;
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.relayed(ranks - 1);
  }
}
