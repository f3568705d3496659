package dev.tutti.tuning;

import java.util.List;

/**
 * How a user wants algorithms chosen.
 *
 * @param reproducible whether reductions must go from left to right in rank order, so that their
 *     bits depend on nothing else
 */
public record Preferences(Costs costs, List<Rule> rules, boolean reproducible) {}
