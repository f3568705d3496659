package dev.tutti.tuning;

import static java.util.Objects.requireNonNull;

import dev.tutti.Collective;
import dev.tutti.Estimate;
import dev.tutti.algorithm.Algorithms;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Selector;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Predicts each algorithm's time for one group, and picks the least unless a {@link Rule} says
 * otherwise. Its inputs are agreed at start-up and it measures nothing, so all ranks pick alike,
 * and so does a rerun.
 */
public final class CostModel implements Selector {
  /**
   * The smallest useful slice: one of the widest elements, or a float32 partial, with room over.
   */
  private static final int MIN_SLICE_BYTES = 16;

  /** How many evenly spaced ranks stand for a large group. */
  private static final int SAMPLED_RANKS = 8;

  private static final int SIZE_CLASSES = Long.SIZE + 1;

  private record Candidate(Algorithm algorithm, List<Workload> workloads) {}

  private final Costs costs;
  private final Rule[] rules;
  private final int ranks;
  private final double ranksPerCore;
  private final int slotBytes;
  private final Map<Collective, List<Candidate>> candidates = new ConcurrentHashMap<>();

  /** The cheapest algorithm by collective, operator class and size rounded up to a power of two. */
  private final @Nullable Algorithm[] cheapest =
      new Algorithm[Collective.values().length * 2 * SIZE_CLASSES];

  /**
   * Makes the model of a group.
   *
   * @param ranksPerCore how many of the job's ranks share a core; at least 1
   * @param slotBytes the size of the longest message
   */
  public CostModel(Costs costs, List<Rule> rules, int ranks, double ranksPerCore, int slotBytes) {
    this.costs = costs;
    this.rules = rules.toArray(new Rule[0]);
    this.ranks = ranks;
    this.ranksPerCore = ranksPerCore;
    this.slotBytes = slotBytes;
  }

  @Override
  public Algorithm select(Collective collective, long blockBytes, boolean fussy) {
    long agreedBytes = Shape.of(collective).sizesAreCommon() ? blockBytes : 0;
    for (Rule rule : rules) {
      if (rule.covers(collective, agreedBytes * blocksPerSpan(collective))
          && suits(rule.algorithm(), fussy)) {
        return rule.algorithm();
      }
    }
    int sizeClass = sizeClass(agreedBytes);
    int index = (collective.ordinal() * 2 + (fussy ? 1 : 0)) * SIZE_CLASSES + sizeClass;
    Algorithm known = cheapest[index];
    if (known == null) {
      known = findCheapest(collective, sizeClass, fussy);
      cheapest[index] = known;
    }
    return known;
  }

  @Override
  public int oneShotLimit(int maxBytes) {
    int limit = 0;
    while (limit < maxBytes
        && select(Collective.ALL_REDUCE, limit + 1, false).name().equals(Algorithms.ONE_SHOT)) {
      limit = rules.length > 0 ? limit + 1 : Math.clamp(2L * limit, 1, maxBytes);
    }
    return limit;
  }

  /** Returns the algorithm that a call would use, and then the others by predicted time. */
  public List<Estimate> explain(Collective collective, long spanBytes) {
    long blockBytes = spanBytes / blocksPerSpan(collective);
    String chosen = select(collective, blockBytes, false).name();
    return candidates(collective).stream()
        .map(each -> new Estimate(each.algorithm().name(), nanos(each, (double) blockBytes)))
        .sorted(
            Comparator.comparing((Estimate each) -> !each.algorithm().equals(chosen))
                .thenComparingDouble(Estimate::nanos))
        .toList();
  }

  private int blocksPerSpan(Collective collective) {
    return Shape.of(collective).perRank() ? ranks : 1;
  }

  private static int sizeClass(long bytes) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(bytes, 1) - 1);
  }

  private boolean suits(Algorithm algorithm, boolean fussy) {
    return (!fussy || algorithm.suitsEveryOperator())
        && slotBytes / algorithm.widestMessage(ranks) >= MIN_SLICE_BYTES;
  }

  private Algorithm findCheapest(Collective collective, int sizeClass, boolean fussy) {
    double blockBytes = Math.scalb(1.0, sizeClass);
    Candidate best = null;
    for (Candidate each : candidates(collective)) {
      if (suits(each.algorithm(), fussy)
          && (best == null || nanos(each, blockBytes) < nanos(best, blockBytes))) {
        best = each;
      }
    }
    return requireNonNull(best).algorithm();
  }

  private List<Candidate> candidates(Collective collective) {
    return candidates.computeIfAbsent(collective, this::measure);
  }

  private List<Candidate> measure(Collective collective) {
    List<Candidate> measured = new ArrayList<>();
    int samples = Math.min(ranks, SAMPLED_RANKS);
    for (Algorithm algorithm : Algorithms.of(collective)) {
      if (suits(algorithm, false)) {
        List<Workload> workloads = new ArrayList<>();
        for (int sample = 0; sample < samples; sample++) {
          int rank = (int) ((long) sample * ranks / samples);
          workloads.add(Workload.of(algorithm.schedule(Shape.of(collective), rank, ranks, 0)));
        }
        measured.add(new Candidate(algorithm, workloads));
      }
    }
    return measured;
  }

  private double nanos(Candidate candidate, double spanBlockBytes) {
    Algorithm algorithm = candidate.algorithm();
    double blockBytes = spanBlockBytes / algorithm.parts(ranks);
    double slices = Math.max(1, blockBytes * algorithm.widestMessage(ranks) / slotBytes);
    double busiest = 0;
    double mean = 0;
    for (Workload workload : candidate.workloads()) {
      double nanos = workload.nanos(costs, blockBytes / slices);
      busiest = Math.max(busiest, nanos);
      mean += nanos / candidate.workloads().size();
    }
    Timing timing = algorithm.timing(ranks);
    double wait = costs.latency() + (ranksPerCore - 1) * costs.turn();
    // A core does the work of all the ranks that share it.
    double slice = Math.max(busiest, mean * ranksPerCore);
    return (timing.rounds() + (slices - 1) * timing.stalls()) * wait
        + slices * slice
        + timing.relays() * mean;
  }
}
