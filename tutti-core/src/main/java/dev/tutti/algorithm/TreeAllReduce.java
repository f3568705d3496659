package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.List;

/**
 * Reduces up a {@link Tree} and broadcasts the result down it. With no data it is a barrier.
 *
 * <p>It takes 2 log p hops but only 2(p - 1) messages in all, the fewest possible, which pays when
 * ranks share cores.
 */
record TreeAllReduce(String name, Tree tree) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    Tree.Node node = tree.node(s);
    List<Operand> targets = node.down(s);
    targets.add(s.out(0));
    if (node.isRoot()) {
      s.reduce(node.terms(), targets);
    } else {
      s.reduce(node.terms(), node.up(s));
      s.copy(s.peer(node.parent()), targets);
    }
  }

  @Override
  public Order order() {
    return tree.order();
  }

  @Override
  public Timing timing(int ranks) {
    Timing oneWay = tree.timing(ranks);
    return new Timing(2 * oneWay.rounds(), oneWay.rounds(), 2 * oneWay.rounds())
        .withLocalRounds(2 * oneWay.localRounds());
  }
}
