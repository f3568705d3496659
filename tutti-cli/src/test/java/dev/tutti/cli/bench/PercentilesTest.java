package dev.tutti.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tutti.Tutti;
import dev.tutti.cli.report.Metric;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PercentilesTest {
  @Test
  void coverTheCallsOfAllRanks() {
    Map<Metric, Double> expected =
        Map.of(
            Metric.P50_US,
            500.0,
            Metric.P90_US,
            900.0,
            Metric.P99_US,
            990.0,
            Metric.P999_US,
            999.0,
            Metric.MAX_US,
            60e6);
    Tutti.runThreads(
        2,
        comm -> {
          Percentiles percentiles = new Percentiles();
          for (int call = 1; call <= 5_000; call++) {
            long nanos = 100L * (5_000 * comm.rank() + call);
            percentiles.record(nanos == 1_000_000 ? 60_000_000_000L : nanos);
          }
          assertThat(percentiles.combine(comm))
              .hasSameSizeAs(expected)
              .allSatisfy(
                  (metric, micros) ->
                      assertThat(micros).isCloseTo(expected.get(metric), withinPercentage(0.1)));
        });
  }
}
