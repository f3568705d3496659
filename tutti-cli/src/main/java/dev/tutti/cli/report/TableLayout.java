package dev.tutti.cli.report;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The columns that follow a row's type, which vary with the version, the collective and the flags.
 *
 * @param half the headings of the out-of-place half, which the in-place half repeats
 */
record TableLayout(boolean hasRoot, List<String> half) {
  static final Pattern CELL =
      Pattern.compile("(?i)-?\\d{1,18}(\\.\\d+)?(e[+-]?\\d\\d?)?|n/a|-?nan|inf");

  private static final int CHECK_COLUMN = 3;
  private static final List<String> USUAL_HALF = List.of("time", "algbw", "busbw", "#wrong");

  /** Reads a line of headings, which has two of {@code algbw}. */
  static TableLayout of(List<String> headings) {
    int first = headings.indexOf("algbw") - 1;
    int second = headings.lastIndexOf("algbw") - 1;
    return new TableLayout(headings.contains("root"), headings.subList(first, second));
  }

  /** Returns the layout of a row that was saved without its headings. */
  static TableLayout guess(int cells) {
    return new TableLayout(cells != 2 * USUAL_HALF.size(), USUAL_HALF);
  }

  /** Returns the number of cells after the operator. */
  int width() {
    return (hasRoot ? 1 : 0) + 2 * half.size();
  }

  int root(List<String> cells) {
    return hasRoot ? Integer.parseInt(cells.getFirst()) : -1;
  }

  Map<Metric, Double> figures(List<String> cells, boolean inPlace) {
    int start = (hasRoot ? 1 : 0) + (inPlace ? half.size() : 0);
    Map<Metric, Double> figures = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      int column = metric == Metric.TIME_US ? 0 : half.indexOf(metric.heading);
      if (column >= 0 && Character.isDigit(cells.get(start + column).charAt(0))) {
        // Before "res" was renamed, times were in milliseconds, and no line of units said so.
        int shift = metric == Metric.TIME_US && half.contains("res") ? 3 : 0;
        figures.put(
            metric, new BigDecimal(cells.get(start + column)).movePointRight(shift).doubleValue());
      }
    }
    // Old versions give the largest error, such as 2e-07, which is a count only if it is zero.
    String check = half.size() > CHECK_COLUMN ? cells.get(start + CHECK_COLUMN) : "";
    if (check.equals("0e+00")) {
      figures.put(Metric.WRONG, 0.0);
    } else if (check.contains("e-")) {
      figures.remove(Metric.WRONG);
    }
    return Collections.unmodifiableMap(figures);
  }
}
