package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.List;

/**
 * Each round, a rank doubles the run of ranks that its result covers, by taking the result of the
 * rank just before that run (Hillis and Steele).
 *
 * <pre>
 *   rank 3:   holds 3    round 1: 2..3    round 2: 0..3
 * </pre>
 *
 * <p>It takes log p rounds, each of which sends the whole span, so it suits short spans.
 */
record DoublingScan(boolean inclusive) implements Algorithm {
  @Override
  public String name() {
    return "doubling";
  }

  @Override
  public void write(ScheduleBuilder s) {
    Operand withOwn = s.in(0);
    Operand withoutOwn = s.partial(1);
    for (int run = 1; run < s.ranks(); run *= 2) {
      if (s.rank() + run < s.ranks()) {
        s.copy(withOwn, s.term(s.rank() + run, true));
      }
      if (s.rank() >= run) {
        Operand earlier = s.term(s.rank() - run, true);
        if (!inclusive) {
          s.copy(earlier, s.partial(2));
          earlier = s.partial(2);
          s.reduce(run == 1 ? List.of(earlier) : List.of(earlier, withoutOwn), withoutOwn);
        }
        s.reduce(List.of(earlier, withOwn), s.partial(0));
        withOwn = s.partial(0);
      }
    }
    if (inclusive || s.rank() > 0) {
      s.copy(inclusive ? withOwn : withoutOwn, s.out(0));
    }
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.lockstep(Rounds.toReach(ranks, 2));
  }
}
