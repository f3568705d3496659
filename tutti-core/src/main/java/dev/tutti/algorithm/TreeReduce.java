package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;

/**
 * Streams partial results up a {@link RankTree}, in rank order.
 *
 * <p>It takes log p hops in the given radix, and each rank sends each byte once.
 */
record TreeReduce(String name, int radix) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    RankTree tree = RankTree.of(s, radix);
    s.reduce(tree.contributions(s), tree.isRoot() ? s.out(0) : tree.up(s));
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.relayed(RankTree.depth(ranks, radix));
  }
}
