package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;

/**
 * A barrier in which each round multiplies by the radix the number of ranks that a rank has heard
 * of, directly or not (Hensgen, Finkel and Manber).
 *
 * <pre>
 *   radix 2:   round 1: r to r+1    round 2: r to r+2
 * </pre>
 *
 * <p>It takes log p rounds of radix - 1 messages.
 */
record Dissemination(String name, int radix) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    for (int stride = 1; stride < s.ranks(); stride *= radix) {
      int reach = Math.min(stride * radix, s.ranks());
      for (int distance = stride; distance < reach; distance += stride) {
        s.copy(s.in(0), s.peer(s.ahead(distance)));
      }
      for (int distance = stride; distance < reach; distance += stride) {
        s.copy(s.peer(s.ahead(-distance)), s.out(0));
      }
    }
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.lockstep(Rounds.toReach(ranks, radix));
  }
}
