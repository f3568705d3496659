package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;

/**
 * Streams partial results up a {@link Tree}.
 *
 * <p>It takes log p hops in the tree's radix, and each rank sends each byte once.
 */
record TreeReduce(String name, Tree tree) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    Tree.Node node = tree.node(s);
    s.reduce(node.terms(), node.isRoot() ? s.out(0) : node.up(s));
  }

  @Override
  public Order order() {
    return tree.order();
  }

  @Override
  public Timing timing(int ranks) {
    return tree.timing(ranks);
  }
}
