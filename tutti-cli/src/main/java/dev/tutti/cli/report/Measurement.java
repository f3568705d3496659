package dev.tutti.cli.report;

import java.util.Map;

/**
 * Half a row of a table: one size, in place or out of place.
 *
 * @param op {@code none} without a reduction
 * @param root -1 without one
 * @param figures those that were measured, among them always the time and both bandwidths
 */
public record Measurement(
    long bytes,
    long count,
    String type,
    String op,
    int root,
    boolean inPlace,
    Map<Metric, Double> figures) {
  public Measurement {
    op = op.isEmpty() ? "none" : op;
    for (Metric metric : new Metric[] {Metric.TIME_US, Metric.ALGBW_GB_S, Metric.BUSBW_GB_S}) {
      if (!figures.containsKey(metric)) {
        throw new IllegalArgumentException("it has no " + metric.heading);
      }
    }
  }
}
