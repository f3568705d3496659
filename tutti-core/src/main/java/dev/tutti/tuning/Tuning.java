package dev.tutti.tuning;

import static java.util.stream.Collectors.joining;

import dev.tutti.schedule.Topology;
import dev.tutti.tuning.Costs.Constant;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What was measured on a cluster: the contents of a {@link TuningFile}.
 *
 * @param constants those of the cost model that replace its defaults, in every group
 * @param choices the algorithms that beat the model's; the first that fits wins
 */
public record Tuning(Map<Constant, Double> constants, List<Choice> choices) {
  public static final Tuning NONE = new Tuning(Map.of(), List.of());

  /** A rule, and the groups that it holds for. */
  public record Choice(Scope scope, Rule rule) {
    @Override
    public String toString() {
      return rule + " (group: " + scope + ")";
    }
  }

  List<Rule> rulesFor(Topology topology) {
    List<Rule> rules = new ArrayList<>();
    for (Choice choice : choices) {
      if (choice.scope.covers(topology)) {
        rules.add(choice.rule);
      }
    }
    return rules;
  }

  /** Returns a sentence for the user if there are rules, and none is for a job of this shape. */
  public Optional<String> misfit(Scope job) {
    List<Scope> scopes = choices.stream().map(Choice::scope).distinct().toList();
    if (scopes.isEmpty() || scopes.contains(Scope.ANY) || scopes.contains(job)) {
      return Optional.empty();
    }
    return Optional.of(
        "The rules in TUTTI_TUNING's file hold only for groups of %s, but this job has %s."
            .formatted(scopes.stream().map(Scope::toString).collect(joining(" or ")), job));
  }

  /**
   * Returns what ranks must agree on, in parts small enough for an error to show the difference.
   * The first entry lists the others, so ranks that agree on it have the same keys.
   */
  public Map<String, String> shared() {
    Map<String, String> parts = new TreeMap<>();
    for (Map.Entry<Constant, Double> constant : constants.entrySet()) {
      parts.put(nameOf(constant.getKey()), plain(constant.getValue()));
    }
    for (Choice choice : choices) {
      parts.merge(nameOf(choice.rule.collective()), choice.toString(), (a, b) -> a + ", " + b);
    }
    Map<String, String> shared = new LinkedHashMap<>();
    shared.put(
        "TUTTI_TUNING", parts.isEmpty() ? "no tuning" : "a file that sets " + parts.keySet());
    for (Map.Entry<String, String> part : parts.entrySet()) {
      shared.put(part.getKey() + " in the file of TUTTI_TUNING", part.getValue());
    }
    return shared;
  }

  static String nameOf(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  static String plain(double nanos) {
    return BigDecimal.valueOf(nanos).stripTrailingZeros().toPlainString();
  }
}
