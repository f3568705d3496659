package dev.tutti.tuning;

import dev.tutti.config.Variables;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.List;

/**
 * How a user wants algorithms chosen.
 *
 * @param costs the constants in force, among them those of the tuning
 * @param reproducible whether reductions must go from left to right in rank order, so that their
 *     bits depend on nothing else
 */
public record Preferences(Costs costs, List<Rule> rules, boolean reproducible, Tuning tuning) {
  public Preferences(Costs costs, List<Rule> rules, boolean reproducible) {
    this(costs, rules, reproducible, Tuning.NONE);
  }

  /** Reads the settings. Constants and rules that are set directly win over the tuning file's. */
  public static Preferences of(Variables variables) {
    Tuning tuning = variables.parse("TUTTI_TUNING", "", TuningFile::read);
    return new Preferences(
        variables.parse("TUTTI_COST_MODEL", "", text -> Costs.parse(text, tuning.constants())),
        variables.parse("TUTTI_ALGORITHMS", "", Rule::parseAll),
        variables.parse("TUTTI_REPRODUCIBLE", "off", Variables::onOrOff),
        tuning);
  }

  /** Returns the rules for a group, of which the first that fits a call wins. */
  List<Rule> rulesFor(Topology topology) {
    List<Rule> all = new ArrayList<>(rules);
    all.addAll(tuning.rulesFor(topology));
    return all;
  }
}
