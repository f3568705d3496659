package dev.tutti.tuning;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * The constants of the cost model, in nanoseconds. The defaults were fitted to the all-reduce
 * crossovers of 2 to 8 ranks on two x86 server cores.
 *
 * @param latency from a message's sending to its arrival
 * @param turn what a wait costs for each other rank that shares the core
 * @param message the work of sending or receiving one message
 * @param step the work of one step, apart from its bytes
 * @param kibibyte reading or writing 1,024 bytes
 */
public record Costs(double latency, double turn, double message, double step, double kibibyte) {
  private static final List<String> NAMES =
      List.of("latency", "turn", "message", "step", "kibibyte");
  private static final List<Double> DEFAULTS = List.of(250.0, 800.0, 20.0, 10.0, 15.0);

  /** Reads settings such as {@code latency=300,kibibyte=40}. The rest keep their defaults. */
  public static Costs parse(String text) {
    List<Double> values = new ArrayList<>(DEFAULTS);
    for (Assignment assignment : Assignment.parseAll(text, "latency=300")) {
      int index = NAMES.indexOf(assignment.name());
      if (index < 0 || !assignment.value().matches("\\d{1,12}(\\.\\d+)?")) {
        throw new IllegalArgumentException(
            "'%s' must set one of %s to a number of nanoseconds".formatted(assignment, NAMES));
      }
      values.set(index, Double.valueOf(assignment.value()));
    }
    return new Costs(values.get(0), values.get(1), values.get(2), values.get(3), values.get(4));
  }

  /** Returns all the constants, as {@link #parse} reads them. */
  public String text() {
    List<Double> values = List.of(latency, turn, message, step, kibibyte);
    StringJoiner text = new StringJoiner(",");
    for (int index = 0; index < NAMES.size(); index++) {
      text.add(NAMES.get(index) + "=" + values.get(index));
    }
    return text.toString();
  }
}
