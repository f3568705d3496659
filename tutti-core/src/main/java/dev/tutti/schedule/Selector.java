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
}
