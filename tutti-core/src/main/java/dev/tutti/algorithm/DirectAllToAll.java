package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;

/**
 * Every rank sends block r straight to rank r. A slice of every block leaves before that slice of
 * any is overwritten, so it works in place with no scratch.
 *
 * <p>It takes one round of p - 1 messages and sends each byte once, which is optimal.
 */
record DirectAllToAll() implements Algorithm {
  @Override
  public String name() {
    return "direct";
  }

  @Override
  public void write(ScheduleBuilder s) {
    for (int distance = 1; distance < s.ranks(); distance++) {
      s.copy(s.in(s.ahead(distance)), s.peer(s.ahead(distance)));
    }
    s.copy(s.in(s.rank()), s.out(s.rank()));
    s.fallBehind();
    for (int distance = 1; distance < s.ranks(); distance++) {
      s.copy(s.peer(s.ahead(-distance)), s.out(s.ahead(-distance)));
    }
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.overlapped(1);
  }
}
