package dev.tutti.schedule;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Combines its sources in order, and writes the result to each target. With one source it is a
 * copy, a send, a receive or a relay. It runs once all its messages have come and there is room for
 * those it sends.
 *
 * @param lag how many slices this step runs behind, so that it seldom has to wait
 * @param sizedBy the block of the caller's whose size it works on; null only where all are of one
 *     size
 */
public record Step(
    List<Operand> sources, List<Operand> targets, int lag, Operand.@Nullable Block sizedBy) {
  public Step {
    sources = List.copyOf(sources);
    targets = List.copyOf(targets);
  }

  /** Returns whether the result is an unfinished reduction. All targets agree on this. */
  public boolean partial() {
    return targets.getFirst().partial();
  }

  /** Returns whether this step makes a reduction's final value. */
  public boolean finishes() {
    return !partial() && (sources.size() > 1 || sources.getFirst().partial());
  }

  /** Returns the sources and then the targets. */
  public List<Operand> operands() {
    List<Operand> all = new ArrayList<>(sources);
    all.addAll(targets);
    return all;
  }
}
