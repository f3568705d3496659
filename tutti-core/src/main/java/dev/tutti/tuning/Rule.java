package dev.tutti.tuning;

import dev.tutti.Collective;
import dev.tutti.algorithm.Algorithms;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A user's choice of algorithm for the calls of one collective whose larger span has from {@code
 * minBytes} to {@code maxBytes}.
 */
public record Rule(Collective collective, long minBytes, long maxBytes, String algorithm) {
  private static final String EXAMPLE = "all_reduce:0-4k=one-shot";

  /** Reads rules such as {@code all_reduce:0-4k=one-shot,broadcast=chain}. */
  public static List<Rule> parseAll(String text) {
    List<Rule> rules = new ArrayList<>();
    for (Assignment assignment : Assignment.parseAll(text, EXAMPLE)) {
      rules.add(parse(assignment));
    }
    return rules;
  }

  static Rule parse(Assignment assignment) {
    Matcher parts =
        Pattern.compile("([a-z_]+)(?::(\\d{1,9})([kmg]?)-(?:(\\d{1,9})([kmg]?))?)?")
            .matcher(assignment.name());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'%s' should look like '%s'".formatted(assignment, EXAMPLE));
    }
    Collective collective = collective(parts.group(1));
    long minBytes = parts.group(2) == null ? 0 : bytes(parts.group(2), parts.group(3));
    long maxBytes = parts.group(4) == null ? Long.MAX_VALUE : bytes(parts.group(4), parts.group(5));
    if (minBytes > maxBytes) {
      throw new IllegalArgumentException("'%s' has an empty range of sizes".formatted(assignment));
    }
    List<String> known =
        Algorithms.all(Topology.oneHost(1), collective).stream().map(Algorithm::name).toList();
    if (!known.contains(assignment.value())) {
      throw new IllegalArgumentException(
          "'%s' names no algorithm of that collective; choose from %s"
              .formatted(assignment, known));
    }
    return new Rule(collective, minBytes, maxBytes, assignment.value());
  }

  Algorithm algorithmOn(Topology topology) {
    return Algorithms.all(topology, collective).stream()
        .filter(each -> each.name().equals(algorithm))
        .findFirst()
        .orElseThrow();
  }

  private static Collective collective(String name) {
    for (Collective collective : Collective.values()) {
      if (collective.methodName().equalsIgnoreCase(name.replace("_", ""))) {
        return collective;
      }
    }
    throw new IllegalArgumentException(
        "'%s' is not a collective; choose from %s"
            .formatted(name, Arrays.toString(Collective.values()).toLowerCase(Locale.ROOT)));
  }

  private static long bytes(String digits, String unit) {
    return Long.parseLong(digits) << (unit.isEmpty() ? 0 : 10 * ("kmg".indexOf(unit) + 1));
  }

  boolean covers(Collective called, long bytes) {
    return called == collective && minBytes <= bytes && bytes <= maxBytes;
  }

  /** Returns the rule as {@link #parseAll} reads it. */
  @Override
  public String toString() {
    String sizes = ":" + size(minBytes) + "-" + (maxBytes == Long.MAX_VALUE ? "" : size(maxBytes));
    return Tuning.nameOf(collective) + (sizes.equals(":0-") ? "" : sizes) + "=" + algorithm;
  }

  private static String size(long bytes) {
    int unit = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, 3);
    return (bytes >> (10 * unit)) + List.of("", "k", "m", "g").get(unit);
  }
}
