package dev.tutti.runtime;

import dev.tutti.config.Variables;
import dev.tutti.tuning.Costs;
import dev.tutti.tuning.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * A job's settings.
 *
 * @param nativeCalls whether Linux's calls may be used, where there are any
 */
record Settings(Duration timeout, List<Rule> rules, Costs costs, boolean nativeCalls) {

  static Settings of(Variables variables) {
    variables.parse("TUTTI_TRANSPORTS", "shm", Settings::checkTransports);
    return new Settings(
        variables.parse("TUTTI_TIMEOUT", "10m", Variables::duration),
        variables.parse("TUTTI_ALGORITHMS", "", Rule::parseAll),
        variables.parse("TUTTI_COST_MODEL", "", Costs::parse),
        variables.parse("TUTTI_NATIVE", "on", Variables::onOrOff));
  }

  private static String checkTransports(String text) {
    if (!List.of(text.toLowerCase(Locale.ROOT).split("[,;\\s]+", -1)).contains("shm")) {
      throw new IllegalArgumentException("it must allow shm");
    }
    return text;
  }

  /** Returns the settings that all ranks must share, by name. */
  Map<String, String> shared() {
    Map<String, String> shared = new TreeMap<>();
    shared.put("the version of Tutti", Version.CURRENT);
    shared.put("TUTTI_ALGORITHMS", rules.toString());
    shared.put("TUTTI_COST_MODEL", costs.text());
    return shared;
  }
}
