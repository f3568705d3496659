package dev.tutti.tuning;

import static dev.tutti.Collective.ALL_REDUCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tutti.Collective;
import dev.tutti.Estimate;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Topology;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How an all-reduce grows with the job, by the real schedules under the cost model. */
class ScaleTest {
  private static Topology cluster(int ranks, int seats) {
    return Topology.of(IntStream.range(0, ranks).map(rank -> rank / seats).toArray(), _ -> "");
  }

  private static CostModel model(Topology topology, int slotBytes) {
    return new CostModel(
        new Preferences(Costs.parse(""), List.of(), false), topology, 1, slotBytes);
  }

  @ParameterizedTest
  @CsvSource({
    "64, 1, 262144",
    "1024, 1, 16384",
    "1024, 8, 16384",
    "16384, 1, 16384",
    "16384, 64, 2048"
  })
  void connectionsGrowWithTheLogarithmOfTheHosts(int ranks, int seats, int slotBytes) {
    Topology topology = cluster(ranks, seats);
    CostModel model = model(topology, slotBytes);
    int doublings = Integer.numberOfTrailingZeros(topology.hosts());
    for (long bytes : new long[] {8, 1 << 20, 16 << 20, 128 << 20}) {
      assertThat(
              model
                  .select(ALL_REDUCE, bytes, false)
                  .schedule(Shape.of(ALL_REDUCE), 0, ranks, 0)
                  .remotePeers(topology)
                  .cardinality())
          .as("%d bytes", bytes)
          .isBetween(1, 2 * doublings);
    }
  }

  @Test
  void aShortCallTakesUnderTwiceAsLongOnSixteenTimesTheRanks() {
    Estimate small = model(cluster(64, 1), 16384).explain(ALL_REDUCE, 8).getFirst();
    Estimate large = model(cluster(1024, 1), 16384).explain(ALL_REDUCE, 8).getFirst();
    assertThat(large.nanos()).isBetween(small.nanos(), 2 * small.nanos());
  }

  /** Writing every candidate's schedules in full takes 2 GB. */
  @Test
  void formingAGroupWritesFewLongSchedules() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Topology topology = cluster(16384, 8);
    long before = threads.getCurrentThreadAllocatedBytes();
    assertThat(model(topology, 16384).select(Collective.ALL_REDUCE, 1024, false).name())
        .isNotEqualTo("one-shot");
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isBetween(1L, 200L << 20);
  }

  /** An explanation completes every forecast, where a choice leaves the losers' unfinished. */
  @ParameterizedTest
  @CsvSource({"5, 5", "7, 1", "21, 6", "40, 2"})
  void aChoiceDoesNotDependOnWhatWasAskedBefore(int ranks, int seats) {
    Topology topology = cluster(ranks, seats);
    CostModel informed = model(topology, 1 << 15);
    for (Collective collective : Collective.values()) {
      assertThat(informed.explain(collective, 0)).isNotEmpty();
      for (long bytes = 8; bytes < 1 << 30; bytes *= 32) {
        assertThat(model(topology, 1 << 15).select(collective, bytes, false).name())
            .as("%s of %d bytes", collective, bytes)
            .isEqualTo(informed.select(collective, bytes, false).name());
      }
    }
  }
}
