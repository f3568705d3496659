package dev.tutti.algorithm;

import dev.tutti.algorithm.RankTree.Subtree;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/** A {@link RankTree} of all the ranks, wherever they are. */
record OrderedTree(int radix) implements Tree {
  @Override
  public Node node(ScheduleBuilder s) {
    RankTree tree = RankTree.of(s.rank(), s.ranks(), s.root(), radix);
    List<Integer> children = new ArrayList<>();
    List<Operand> terms = new ArrayList<>();
    int lower = 0;
    for (Subtree child : tree.children()) {
      children.add(child.top());
      terms.add(s.term(child.top(), child.size() > 1));
      lower += child.top() < s.rank() ? 1 : 0;
    }
    terms.add(lower, s.in(0));
    return new Node(tree.parent(), children, terms, !children.isEmpty());
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.relayed(RankTree.depth(ranks, radix));
  }

  @Override
  public Algorithm.Order order() {
    return radix == Algorithms.UNLIMITED ? Algorithm.Order.LEFT_TO_RIGHT : Algorithm.Order.BY_RANK;
  }
}
