package dev.tutti.cli.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("long")
class ClusterTest {
  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  /**
   * Runs a job by PyTorch's convention, and returns its sorted output.
   *
   * @param settings variables, in which {@code $RANK} may be used
   */
  private List<String> run(Cluster cluster, int[] hostOfRank, String settings, String scene)
      throws Exception {
    StringBuilder script =
        new StringBuilder(
            "export HOME=$PWD TUTTI_TIMEOUT=40s MASTER_ADDR=10.0.0.1 MASTER_PORT=29500 WORLD_SIZE="
                + hostOfRank.length
                + "\n");
    for (int host : IntStream.of(hostOfRank).distinct().toArray()) {
      String ranks =
          IntStream.range(0, hostOfRank.length)
              .filter(rank -> hostOfRank[rank] == host)
              .mapToObj(Integer::toString)
              .collect(Collectors.joining(" "));
      String rank =
          "RANK=$RANK %s tutti java -XX:TieredStopAtLevel=1 -cp \"$CLASSES\" %s %s"
              .formatted(settings, HostRank.class.getName(), scene);
      script
          .append(cluster.on(host, "{ for RANK in " + ranks + "; do " + rank + " & done; wait; }"))
          .append(" &\n");
    }
    Shell.Result result = new Shell(directory).run(script + "wait");
    assertThat(result.err()).doesNotContain("\tat ");
    return result.lines().stream().sorted().toList();
  }

  @Test
  void unevenHostsInAnyOrderNeedNoSettings() throws Exception {
    try (Cluster cluster = new Cluster(3)) {
      assertThat(run(cluster, new int[] {0, 1, 2, 1, 0}, "", "sum"))
          .map(line -> line.substring(0, line.indexOf(", sent")))
          .containsExactly(
              "rank 0: 0 wrong, after 4, local 0 of 2",
              "rank 1: 0 wrong, after 0, local 0 of 2",
              "rank 2: 0 wrong, after 1, local 0 of 1",
              "rank 3: 0 wrong, after 2, local 1 of 2",
              "rank 4: 0 wrong, after 3, local 1 of 2");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1.0 + 0.0",
    "TUTTI_REPRODUCIBLE=on TUTTI_INTERFACE=fd00:1::/64 TUTTI_PORTS=31000-31003, 0.0 + 2.0",
    "TUTTI_STREAMS=2 TUTTI_INTERFACE=10.0.0.0/8 TUTTI_TLS=on, 0.5 + 0.5"
  })
  void twoHostsOfTwoRanksSendSoManySpansOnEachInterface(String settings, String spans)
      throws Exception {
    try (Cluster cluster = new Cluster(2)) {
      assertThat(run(cluster, new int[] {0, 1, 0, 1}, settings, "sum"))
          .hasSize(4)
          .allSatisfy(line -> assertThat(line).contains(": 0 wrong").endsWith("sent " + spans));
    }
  }

  @Test
  void hostsWithIpv6AloneMeet() throws Exception {
    try (Cluster cluster = new Cluster(2)) {
      for (int host = 0; host < 2; host++) {
        cluster.host(host).ip("-4 address flush scope global");
      }
      assertThat(run(cluster, new int[] {0, 1}, "MASTER_ADDR=fd00:0::1", "sum"))
          .hasSize(2)
          .allMatch(line -> line.contains(": 0 wrong"));
    }
  }

  @Test
  void aDeathOnAnotherHostIsNamed() throws Exception {
    try (Cluster cluster = new Cluster(3)) {
      assertThat(run(cluster, new int[] {0, 0, 1, 2}, "", "die"))
          .containsExactly("rank 0: lost 3", "rank 1: lost 3", "rank 2: lost 3");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "TUTTI_RENDEZVOUS=file:$PWD/open TUTTI_SECRET=the-secret-of-rank-$RANK, TUTTI_SECRET",
    "TUTTI_TRANSPORTS=shm, Allow tcp too",
    "TUTTI_STREAMS=$((RANK + 1)), disagree on TUTTI_STREAMS"
  })
  void aJobThatCannotWorkIsRefusedOnEveryRank(String settings, String advice) throws Exception {
    Files.setPosixFilePermissions(
        Files.createDirectory(directory.resolve("open")),
        PosixFilePermissions.fromString("rwxr-xr-x"));
    try (Cluster cluster = new Cluster(2)) {
      assertThat(run(cluster, new int[] {0, 1}, settings, "sum"))
          .hasSize(2)
          .allSatisfy(line -> assertThat(line).contains(advice));
    }
  }
}
