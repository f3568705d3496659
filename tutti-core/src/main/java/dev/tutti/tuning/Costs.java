package dev.tutti.tuning;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The constants of the cost model, in nanoseconds. */
public record Costs(Map<Constant, Double> values) {
  /**
   * The constants. The defaults suit x86 servers, with Ethernet of 10 to 25 Gbit/s between them.
   */
  public enum Constant {
    /** From a message's sending to its arrival, within a host. */
    LATENCY(250),
    /** What a wait costs for each other rank that shares the core. */
    TURN(800),
    /** The work of sending or receiving one message within a host. */
    MESSAGE(20),
    /** The work of one step, apart from its bytes. */
    STEP(10),
    /** Reading or writing 1,024 bytes. */
    KIBIBYTE(15),
    /** From a message's sending to its arrival, between hosts. */
    HOP(10_000),
    /** The work of sending or receiving one message between hosts. */
    PACKET(2_000),
    /** Sending 1,024 bytes from a host. */
    WIRE(500),
    /** Sending 1,024 bytes from a rack. */
    UPLINK(500);

    private final double byDefault;

    Constant(double byDefault) {
      this.byDefault = byDefault;
    }
  }

  /** Reads settings such as {@code latency=300,kibibyte=40}. The rest keep their defaults. */
  public static Costs parse(String text) {
    return parse(text, Map.of());
  }

  /** Reads settings that win over measured constants, as those do over the defaults. */
  static Costs parse(String text, Map<Constant, Double> measured) {
    Map<Constant, Double> values = new EnumMap<>(Constant.class);
    for (Constant constant : Constant.values()) {
      values.put(constant, measured.getOrDefault(constant, constant.byDefault));
    }
    for (Assignment assignment : Assignment.parseAll(text, "latency=300")) {
      set(values, assignment);
    }
    return new Costs(values);
  }

  static void set(Map<Constant, Double> values, Assignment assignment) {
    List<String> names = Arrays.stream(Constant.values()).map(Tuning::nameOf).toList();
    int index = names.indexOf(assignment.name());
    if (index < 0 || !assignment.value().matches("\\d{1,12}(\\.\\d+)?")) {
      throw new IllegalArgumentException(
          "'%s' must set one of %s to a number of nanoseconds".formatted(assignment, names));
    }
    values.put(Constant.values()[index], Double.valueOf(assignment.value()));
  }

  public double of(Constant constant) {
    return requireNonNull(values.get(constant));
  }

  /** Returns all the constants, as {@link #parse} reads them. */
  public String text() {
    return values.entrySet().stream()
        // A Formatter would add 20 ms to every job's start.
        .map(
            each ->
                each.getKey()
                    + "="
                    + BigDecimal.valueOf(each.getValue()).setScale(3, RoundingMode.HALF_UP))
        .collect(Collectors.joining(","))
        .toLowerCase(Locale.ROOT);
  }
}
