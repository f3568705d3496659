package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.List;

/**
 * Streams the data down a {@link RankTree}. Each rank keeps a slice and passes it on in one step.
 *
 * <p>It takes log p hops in the given radix. The chain sends each byte once from each rank, which
 * is optimal for long data.
 */
record TreeBroadcast(String name, int radix) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    RankTree tree = RankTree.of(s, radix);
    List<Operand> targets = tree.down(s);
    if (tree.isRoot()) {
      s.copy(s.in(0), targets);
    } else {
      targets.add(s.out(0));
      s.copy(s.peer(tree.parent()), targets);
    }
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.relayed(RankTree.depth(ranks, radix));
  }
}
