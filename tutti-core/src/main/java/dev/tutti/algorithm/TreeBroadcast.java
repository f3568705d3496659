package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.List;

/**
 * Streams the data down a {@link Tree}. Each rank keeps a slice and passes it on in one step.
 *
 * <p>It takes log p hops in the tree's radix. The chain sends each byte once from each rank, which
 * is optimal for long data.
 */
record TreeBroadcast(String name, Tree tree) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    Tree.Node node = tree.node(s);
    List<Operand> targets = node.down(s);
    if (node.isRoot()) {
      s.copy(s.in(0), targets);
    } else {
      targets.add(s.out(0));
      s.copy(s.peer(node.parent()), targets);
    }
  }

  @Override
  public Timing timing(int ranks) {
    return tree.timing(ranks);
  }
}
