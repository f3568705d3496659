package dev.tutti.schedule;

import dev.tutti.Collective;

/** Picks algorithms. Every rank of a group must get the same answers. */
public interface Selector {
  /**
   * Returns the algorithm for a call.
   *
   * @param blockBytes the size of a rank's block, or of the whole span if it is not cut by rank
   * @param fussy whether the operator does not commute, or has items of several elements
   */
  Algorithm select(Collective collective, long blockBytes, boolean fussy);

  /**
   * Returns the size, of at most {@code maxBytes}, up to which an all-reduce with a built-in
   * operator always gets the one-shot algorithm.
   */
  int oneShotLimit(int maxBytes);
}
