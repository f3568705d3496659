package dev.tutti.cli.tune;

import dev.tutti.Collective;
import dev.tutti.Estimate;
import dev.tutti.tuning.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The algorithms of one collective at one size, and their best times. */
final class Race {
  /** Each size stands for those from half of it to twice it. */
  static final int SIZE_STEP = 4;

  static final long FIRST_BYTES = 64;

  /** A smaller gain over the model's choice may be noise. */
  private static final double MIN_SPEED_UP = 1.1;

  /** On many ranks, an algorithm for short calls would take minutes over a long one. */
  private static final double HOPELESS_FACTOR = 20;

  private static final double NEGLIGIBLE_NANOS = 1e6;

  final Subject subject;
  final long bytes;

  private final String favourite;
  private final Map<String, Double> bestNanos = new LinkedHashMap<>();

  /** Makes one from the model's estimates, whose first is its choice. */
  Race(Subject subject, long bytes, List<Estimate> estimates) {
    this.subject = subject;
    this.bytes = bytes;
    favourite = estimates.getFirst().algorithm();
    double limit = Math.max(NEGLIGIBLE_NANOS, HOPELESS_FACTOR * estimates.getFirst().nanos());
    estimates.stream()
        .filter(each -> each.nanos() <= limit)
        .forEach(each -> bestNanos.put(each.algorithm(), Double.POSITIVE_INFINITY));
  }

  List<String> entrants() {
    return List.copyOf(bestNanos.keySet());
  }

  void record(String algorithm, double nanos) {
    bestNanos.merge(algorithm, nanos, Math::min);
  }

  /** Returns the model's choice, unless another has clearly beaten it. */
  private String winner() {
    String fastest = Collections.min(bestNanos.entrySet(), Map.Entry.comparingByValue()).getKey();
    return nanos(favourite) >= MIN_SPEED_UP * nanos(fastest) ? fastest : favourite;
  }

  /** Returns rules for where the model lost, given the races of each collective by size. */
  static List<Rule> rules(List<Race> races) {
    List<Rule> rules = new ArrayList<>();
    for (Race race : races) {
      if (race.winner().equals(race.favourite)) {
        continue;
      }
      Collective collective = race.subject.collective();
      long min = race.bytes <= FIRST_BYTES ? 0 : race.bytes / 2 + 1;
      long max = collective == Collective.BARRIER ? Long.MAX_VALUE : race.bytes * 2;
      Rule last = rules.isEmpty() ? null : rules.getLast();
      if (last != null
          && last.equals(new Rule(collective, last.minBytes(), min - 1, race.winner()))) {
        min = rules.removeLast().minBytes();
      }
      rules.add(new Rule(collective, min, max, race.winner()));
    }
    return rules;
  }

  static String headings() {
    return "%-14s %10s  %-26s %10s  %-26s %10s"
        .formatted(
            "# collective", "size (B)", "model's choice", "time (us)", "tuned choice", "time (us)");
  }

  /** Returns its row of the table that {@link #headings} begins. */
  String row() {
    String model =
        String.format(
            Locale.ROOT,
            "%-14s %10d  %-26s %10.2f",
            subject,
            bytes,
            favourite,
            nanos(favourite) / 1e3);
    return winner().equals(favourite)
        ? model
        : String.format(Locale.ROOT, "%s  %-26s %10.2f", model, winner(), nanos(winner()) / 1e3);
  }

  private double nanos(String algorithm) {
    return bestNanos.getOrDefault(algorithm, Double.POSITIVE_INFINITY);
  }
}
