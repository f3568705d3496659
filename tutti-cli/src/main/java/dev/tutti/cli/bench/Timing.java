package dev.tutti.cli.bench;

import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * Times per call, in microseconds.
 *
 * @param micros the mean over all timed rounds
 * @param rounds the time in each round that was not skipped; empty without {@code -I}
 */
record Timing(double micros, List<Double> rounds) {
  DoubleSummaryStatistics statistics() {
    return rounds.stream().mapToDouble(Double::doubleValue).summaryStatistics();
  }

  /** By the nearest rank. */
  double percentile(int percent) {
    return rounds.stream().sorted().toList().get(Math.ceilDiv(percent * rounds.size(), 100) - 1);
  }

  double standardDeviation() {
    double mean = statistics().getAverage();
    return Math.sqrt(
        rounds.stream().mapToDouble(time -> (time - mean) * (time - mean)).sum() / rounds.size());
  }

  double variationPercent() {
    return 100 * standardDeviation() / statistics().getAverage();
  }
}
