package dev.tutti.cli.report;

import java.util.List;
import java.util.Locale;

/** A figure of a {@link Measurement}. Times are in microseconds, and bandwidths in GB/s. */
public enum Metric {
  TIME_US("time", "time"),
  ALGBW_GB_S("algbw", "alg_bw"),
  BUSBW_GB_S("busbw", "bus_bw"),
  WRONG("#wrong", "nwrong"),
  FIRST_US("first", "first_call_us"),
  P50_US("p50", "call_p50_us"),
  P90_US("p90", "call_p90_us"),
  P99_US("p99", "call_p99_us"),
  P999_US("p99.9", "call_p999_us"),
  MAX_US("max", "call_max_us");

  /** Those that time calls one by one. */
  public static final List<Metric> OF_SINGLE_CALLS =
      List.of(FIRST_US, P50_US, P90_US, P99_US, P999_US, MAX_US);

  /** Its name in a table. */
  public final String heading;

  public final String jsonField;

  Metric(String heading, String jsonField) {
    this.heading = heading;
    this.jsonField = jsonField;
  }

  String csvColumn() {
    return name().toLowerCase(Locale.ROOT);
  }
}
