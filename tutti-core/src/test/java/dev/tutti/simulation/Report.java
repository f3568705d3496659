package dev.tutti.simulation;

import java.util.Set;
import java.util.function.Supplier;

/**
 * How one seed went.
 *
 * @param violation the promise that was broken, or null if none was
 * @param digest a hash of the run, which is the same whenever the seed is replayed
 * @param marks the rare things that happened in it
 * @param story gives the scenario, and then what each rank did and when
 */
public record Report(
    long seed, String violation, long digest, Set<String> marks, Supplier<String> story) {

  public boolean passed() {
    return violation == null;
  }

  String summary() {
    return "Seed " + seed + ": " + (passed() ? "passed" : violation);
  }

  @Override
  public String toString() {
    return summary() + "\n" + story.get();
  }
}
