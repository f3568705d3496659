package dev.tutti.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collective;
import dev.tutti.schedule.Topology;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostModelTest {
  private static String choice(
      Topology topology, Collective collective, long bytes, boolean reproducible) {
    Preferences preferences = new Preferences(Costs.parse(""), List.of(), reproducible);
    return new CostModel(preferences, topology, 1, 64 << 10)
        .explain(collective, bytes)
        .getFirst()
        .algorithm();
  }

  private static Topology cluster(int racks, int hosts, int ranksEach) {
    return Topology.of(
        IntStream.range(0, hosts * ranksEach).map(rank -> rank % hosts).toArray(),
        host -> "rack" + host % racks);
  }

  @Test
  void shortCallsTakeFewRoundsAndLongOnesFewBytes() {
    assertThat(choice(Topology.oneHost(2), Collective.ALL_REDUCE, 8, false)).isEqualTo("one-shot");
    assertThat(choice(Topology.oneHost(200), Collective.ALL_REDUCE, 8, false))
        .matches("recursive.*|tree");
    assertThat(choice(Topology.oneHost(16), Collective.ALL_REDUCE, 1 << 26, false))
        .matches("two-shot|ring");
    assertThat(choice(cluster(1, 64, 1), Collective.ALL_REDUCE, 8, false)).startsWith("recursive");
    assertThat(choice(cluster(1, 64, 1), Collective.ALL_REDUCE, 1 << 26, false))
        .matches("two-shot|ring");
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "3, 5", "32, 8"})
  void longCallsFollowTheHosts(int hosts, int ranksEach) {
    for (Collective collective :
        List.of(
            Collective.ALL_REDUCE,
            Collective.ALL_GATHER,
            Collective.REDUCE_SCATTER,
            Collective.BROADCAST,
            Collective.REDUCE)) {
      assertThat(choice(cluster(1, hosts, ranksEach), collective, 1 << 26, false))
          .as("%s", collective)
          .matches("(rails|leaders|layered).*");
    }
  }

  @Test
  void aRingSparesTheLinksBetweenRacks() {
    assertThat(choice(cluster(4, 32, 1), Collective.ALL_REDUCE, 1 << 26, false))
        .isEqualTo("rails-ring");
  }

  @Test
  void reproducibleSumsGoFromLeftToRight() {
    for (long bytes = 8; bytes < 1L << 30; bytes *= 16) {
      assertThat(choice(cluster(2, 8, 4), Collective.ALL_REDUCE, bytes, true))
          .matches("one-shot|two-shot|flat");
    }
  }
}
