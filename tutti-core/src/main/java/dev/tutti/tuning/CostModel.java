package dev.tutti.tuning;

import dev.tutti.Collective;
import dev.tutti.Estimate;
import dev.tutti.algorithm.Algorithms;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Algorithm.Order;
import dev.tutti.schedule.Selector;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

  private static final int SIZE_CLASSES = Long.SIZE + 1;

  private final Preferences preferences;
  private final Topology topology;
  private final double ranksPerCore;
  private final int slotBytes;

  /** A rule, and the algorithm that it names. */
  private record Ruling(Rule rule, Algorithm algorithm) {}

  /** By collective, so that a call looks only at its own. */
  private final Ruling[][] rulings = new Ruling[Collective.values().length][0];

  /** Guarded by this model, since any thread may ask for an explanation. */
  private final Map<Collective, List<Forecast>> forecasts = new HashMap<>();

  /** The cheapest algorithm by collective, operator class and size rounded up to a power of two. */
  private final @Nullable Algorithm[] cheapest =
      new Algorithm[Collective.values().length * 2 * SIZE_CLASSES];

  /**
   * Makes the model of a group.
   *
   * @param ranksPerCore how many of the job's ranks share a core; at least 1
   * @param slotBytes the size of the longest message
   */
  public CostModel(Preferences preferences, Topology topology, double ranksPerCore, int slotBytes) {
    this.preferences = preferences;
    this.topology = topology;
    this.ranksPerCore = ranksPerCore;
    this.slotBytes = slotBytes;
    for (Rule rule : preferences.rulesFor(topology)) {
      Ruling[] earlier = rulings[rule.collective().ordinal()];
      Ruling[] all = Arrays.copyOf(earlier, earlier.length + 1);
      all[earlier.length] = new Ruling(rule, rule.algorithmOn(topology));
      rulings[rule.collective().ordinal()] = all;
    }
  }

  @Override
  public Algorithm select(Collective collective, long blockBytes, boolean fussy) {
    long agreedBytes = Shape.of(collective).sizesAreCommon() ? blockBytes : 0;
    for (Ruling ruling : rulings[collective.ordinal()]) {
      if (ruling.rule.covers(collective, agreedBytes * blocksPerSpan(collective))
          && suits(ruling.algorithm, collective, fussy)) {
        return ruling.algorithm;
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

  /** Returns the algorithm that a call would use, and then the others by predicted time. */
  public synchronized List<Estimate> explain(Collective collective, long spanBytes) {
    long blockBytes = spanBytes / blocksPerSpan(collective);
    Algorithm chosen = select(collective, blockBytes, false);
    Stream<Forecast> others =
        forecasts(collective).stream()
            .filter(each -> !each.algorithm.name().equals(chosen.name()))
            .map(Forecast::completed)
            .sorted(Comparator.comparingDouble(each -> nanos(each, (double) blockBytes)));
    Forecast first = new Forecast(chosen, Shape.of(collective), topology).completed();
    return Stream.concat(Stream.of(first), others)
        .map(each -> new Estimate(each.algorithm.name(), nanos(each, (double) blockBytes)))
        .toList();
  }

  private int blocksPerSpan(Collective collective) {
    return Shape.of(collective).perRank() ? topology.ranks() : 1;
  }

  private static int sizeClass(long bytes) {
    return Long.SIZE - Long.numberOfLeadingZeros(Math.max(bytes, 1) - 1);
  }

  private boolean suits(Algorithm algorithm, Collective collective, boolean fussy) {
    boolean pinned = preferences.reproducible() && Shape.of(collective).reduces();
    return (!pinned || algorithm.order() == Order.LEFT_TO_RIGHT)
        && (!fussy || algorithm.order() != Order.ANY)
        && slotBytes / algorithm.widestMessage(topology.ranks()) >= MIN_SLICE_BYTES;
  }

  /** Refines only the forecast that leads, so a sure loser's long schedules are never written. */
  private synchronized Algorithm findCheapest(Collective collective, int sizeClass, boolean fussy) {
    double blockBytes = Math.scalb(1.0, sizeClass);
    List<Forecast> suited = new ArrayList<>();
    double[] bounds = new double[forecasts(collective).size()];
    for (Forecast each : forecasts(collective)) {
      if (suits(each.algorithm, collective, fussy)) {
        bounds[suited.size()] = nanos(each, blockBytes);
        suited.add(each);
      }
    }
    while (true) {
      int leader = 0;
      for (int index = 1; index < suited.size(); index++) {
        leader = bounds[index] < bounds[leader] ? index : leader;
      }
      if (!suited.get(leader).refine()) {
        return suited.get(leader).algorithm;
      }
      bounds[leader] = nanos(suited.get(leader), blockBytes);
    }
  }

  private List<Forecast> forecasts(Collective collective) {
    return forecasts.computeIfAbsent(collective, this::forecast);
  }

  private List<Forecast> forecast(Collective collective) {
    boolean flat = topology.hosts() == 1 || (topology.widestHost() == 1 && topology.racks() == 1);
    List<Forecast> made = new ArrayList<>();
    for (Algorithm algorithm :
        flat ? Algorithms.of(collective) : Algorithms.all(topology, collective)) {
      if (suits(algorithm, collective, false)) {
        made.add(new Forecast(algorithm, Shape.of(collective), topology));
      }
    }
    return made;
  }

  private double nanos(Forecast forecast, double blockBytes) {
    return forecast.nanos(preferences.costs(), blockBytes, ranksPerCore, slotBytes);
  }
}
