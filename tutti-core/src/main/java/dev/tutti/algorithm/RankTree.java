package dev.tutti.algorithm;

import java.util.ArrayList;
import java.util.List;

/**
 * One rank's place in a tree whose every subtree is a run of consecutive ranks. A node that
 * combines its lower children, itself and its higher children therefore keeps rank order, for any
 * root.
 *
 * <pre>
 *   radix 2, root 0:      0
 *                       2   5
 *                      1 3 4 6
 * </pre>
 *
 * <p>A radix of 1 gives a chain on each side of the root, and one of p - 1 or more a flat tree.
 *
 * @param parent the rank above, or -1 at the root
 * @param children the subtrees below, in rank order
 */
record RankTree(int parent, Subtree own, List<Subtree> children) {

  /** The ranks from {@code first} up to but not including {@code end}, headed by {@code top}. */
  record Subtree(int top, int first, int end) {
    int size() {
      return end - first;
    }

    List<Subtree> children(int radix) {
      List<Subtree> children = new ArrayList<>();
      int width = Math.ceilDiv(size() - 1, radix);
      for (int start = first; start < top; start += width) {
        int stop = Math.min(start + width, top);
        children.add(new Subtree(radix == 1 ? stop - 1 : (start + stop) / 2, start, stop));
      }
      for (int start = top + 1; start < end; start += width) {
        int stop = Math.min(start + width, end);
        children.add(new Subtree(radix == 1 ? start : (start + stop) / 2, start, stop));
      }
      return children;
    }
  }

  static RankTree of(int rank, int ranks, int root, int radix) {
    int parent = -1;
    Subtree own = new Subtree(root, 0, ranks);
    while (own.top() != rank) {
      parent = own.top();
      for (Subtree child : own.children(radix)) {
        if (child.first() <= rank) {
          own = child;
        }
      }
    }
    return new RankTree(parent, own, own.children(radix));
  }

  /** Returns the most hops from the root to a leaf. */
  static int depth(int ranks, int radix) {
    int depth = 0;
    for (int size = ranks; size > 1; size = Math.ceilDiv(size - 1, radix)) {
      depth++;
    }
    return depth;
  }

  boolean isRoot() {
    return parent < 0;
  }
}
