package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.List;

/**
 * Reduces up a {@link RankTree} and broadcasts the result down it. With no data it is a barrier.
 *
 * <p>It takes 2 log p hops but only 2(p - 1) messages in all, the fewest possible, which pays when
 * ranks share cores.
 */
record TreeAllReduce(String name, int radix) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    RankTree tree = RankTree.of(s, radix);
    List<Operand> targets = tree.down(s);
    targets.add(s.out(0));
    if (tree.isRoot()) {
      s.reduce(tree.contributions(s), targets);
    } else {
      s.reduce(tree.contributions(s), tree.up(s));
      s.copy(s.peer(tree.parent()), targets);
    }
  }

  @Override
  public Timing timing(int ranks) {
    int depth = RankTree.depth(ranks, radix);
    return new Timing(2 * depth, depth, 2 * depth);
  }
}
