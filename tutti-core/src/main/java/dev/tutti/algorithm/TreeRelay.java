package dev.tutti.algorithm;

import dev.tutti.algorithm.RankTree.Subtree;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;

/**
 * Gathers or scatters along a {@link RankTree}. Each edge carries its subtree's blocks in one
 * message, and inner ranks move them straight from one message to the next.
 *
 * <p>It takes log p hops in the given radix. The flat tree moves each byte once, which is optimal,
 * and is the one that works when only the root knows the blocks' sizes.
 */
record TreeRelay(String name, int radix, boolean gathers) implements Algorithm {
  static TreeRelay gather(String name, int radix) {
    return new TreeRelay(name, radix, true);
  }

  static TreeRelay scatter(String name, int radix) {
    return new TreeRelay(name, radix, false);
  }

  @Override
  public void write(ScheduleBuilder s) {
    RankTree tree = RankTree.of(s.rank(), s.ranks(), s.root(), radix);
    Operand ownBlock = gathers ? s.in(0) : s.out(0);
    int next = tree.own().first();
    for (Subtree child : tree.children()) {
      if (next == s.rank()) {
        relay(s, tree, next++, ownBlock);
      }
      for (int piece = 0; piece < child.size(); piece++) {
        relay(s, tree, next++, s.peer(child.top()).piece(piece, child.size()));
      }
    }
    if (next == s.rank()) {
      relay(s, tree, next, ownBlock);
    }
  }

  /** Moves one rank's block between its place below this rank and its place above. */
  private void relay(ScheduleBuilder s, RankTree tree, int block, Operand below) {
    Operand above;
    if (tree.isRoot()) {
      above = gathers ? s.out(block) : s.in(block);
    } else {
      above = s.peer(tree.parent()).piece(block - tree.own().first(), tree.own().size());
    }
    s.copy(gathers ? below : above, gathers ? above : below);
  }

  @Override
  public int widestMessage(int ranks) {
    return Math.max(1, Math.ceilDiv(ranks - 1, radix));
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.relayed(RankTree.depth(ranks, radix));
  }
}
