package dev.tutti.cli.trace;

import java.util.Locale;

/** Numbers as people read them. */
final class Units {
  private static final String[] TIMES = {"ns", "us", "ms", "s"};
  private static final String[] SIZES = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};

  private Units() {}

  static String time(long nanos) {
    return scaled(nanos, 1000, TIMES);
  }

  static String size(long bytes) {
    return scaled(bytes, 1024, SIZES);
  }

  private static String scaled(long value, int step, String[] units) {
    double scaled = (double) value;
    int unit = 0;
    for (; scaled >= step && unit < units.length - 1; unit++) {
      scaled /= step;
    }
    return String.format(Locale.ROOT, unit == 0 ? "%.0f %s" : "%.2f %s", scaled, units[unit]);
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Returns a constant's name as in {@code peer_failed}. */
  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
