package dev.tutti.cli.hosts;

import static dev.tutti.conformance.Ranks.assertBlame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.TuttiTimeoutException;
import dev.tutti.conformance.Ranks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three hosts of one rank each, of which the last loses its network without a word. */
@Tag("long")
class PartitionTest {
  @TempDir Path directory;

  private Ranks start(Cluster cluster) throws IOException {
    return new Ranks(
        3,
        directory,
        Map.of("MASTER_ADDR", "10.0.0.1"),
        host ->
            List.of("bash", "-c", "exec " + cluster.on(host, "exec \"$@\"") + " _ \"$@\"", "_"));
  }

  private static void setLinks(Cluster cluster, String state) throws IOException {
    cluster.host(2).ip("link set eth0 " + state);
    cluster.host(2).ip("link set eth1 " + state);
  }

  @Test
  void aPartitionThatHealsInTimeIsOnlyAWarning() throws Exception {
    try (Cluster cluster = new Cluster(3);
        Ranks ranks = start(cluster)) {
      ranks.connect();
      setLinks(cluster, "down");
      ranks.tell("sum 15000", 0, 1, 2);
      assertThat(ranks.get(0).awaitLog("goes on waiting")).contains("for rank 2 (node2");
      setLinks(cluster, "up");

      assertThat(ranks.answers(0, 1, 2)).containsOnly("3");
    }
  }

  @Test
  void theMajorityGoesOnWithoutASilentHostWhichCannot() throws Exception {
    try (Cluster cluster = new Cluster(3);
        Ranks ranks = start(cluster)) {
      ranks.connect();
      setLinks(cluster, "down");
      ranks.tell("sum 2000", 0, 1, 2);
      assertBlame(ranks.answers(0, 1), TuttiTimeoutException.class, 2, "node2", "allReduce");
      assertThat(ranks.get(2).answer()).startsWith("TuttiTimeoutException[0, 1]");

      assertThat(ranks.ask("shrink 2", 0, 1)).containsOnly("[0, 1]");
      assertThat(ranks.get(2).ask("shrink 0 1")).contains("no majority");
      setLinks(cluster, "up");
      assertThat(ranks.ask("sum", 0, 1)).containsOnly("2");
    }
  }
}
