package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/**
 * Every rank sends its block straight to every other.
 *
 * <p>It takes one round of p - 1 messages, and a rank receives each byte once, which is optimal.
 */
record DirectAllGather() implements Algorithm {
  @Override
  public String name() {
    return "direct";
  }

  @Override
  public void write(ScheduleBuilder s) {
    List<Operand> peers = new ArrayList<>();
    for (int distance = 1; distance < s.ranks(); distance++) {
      peers.add(s.peer(s.ahead(distance)));
    }
    s.copy(s.in(0), peers);
    s.copy(s.in(0), s.out(s.rank()));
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
