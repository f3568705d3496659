package dev.tutti.cli.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Prerequisites;
import dev.tutti.cli.Shell;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code tutti bench pairwise} on throttled links. Even healthy ones are held to a rate that a busy
 * machine can keep up.
 */
@Tag("long")
class SlowLinkTest {
  private static final String PAIRWISE = "tutti bench pairwise -e 1M -n 5 --min-bandwidth 0.002";

  /** Everything goes at 40 Mbit/s, but for what a filter puts in class 1:2. */
  private static final String SHAPING =
      "tc qdisc add dev eth0 root handle 1: htb default 1"
          + " && tc class add dev eth0 parent 1: classid 1:1 htb rate 40mbit burst 64k"
          + " && tc class add dev eth0 parent 1: classid 1:2 htb rate 8mbit burst 64k";

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Prerequisites.programs("tc");
    Shell.build();
  }

  /** Runs a rank on each host, with what host 1 sends to some addresses throttled. */
  private Shell.Result run(int hosts, String throttled, String command) throws Exception {
    try (Cluster cluster = new Cluster(hosts)) {
      StringBuilder script =
          new StringBuilder("export HOME=$PWD TUTTI_TIMEOUT=90s TUTTI_INTERFACE=eth0")
              .append(" MASTER_ADDR=10.0.0.1 MASTER_PORT=29500 WORLD_SIZE=" + hosts + "\n");
      for (int host = hosts - 1; host >= 0; host--) {
        String filter =
            " && tc filter add dev eth0 parent 1: protocol ip u32 match ip dst " + throttled;
        String shaping = SHAPING + (host == 1 ? filter + " flowid 1:2" : "");
        script.append(cluster.on(host, shaping + " && RANK=" + host + " " + command));
        script.append(host == 0 ? "; status=$?; wait; exit $status" : " &\n");
      }
      return new Shell(directory).run(script.toString());
    }
  }

  private static List<String> findings(Shell.Result result) {
    assertThat(result.status()).as(result.out() + result.err()).isEqualTo(1);
    return result.lines().stream()
        .filter(line -> line.matches("# (Slow|Links below).*"))
        .map(line -> line.replaceAll(" at .*", ""))
        .toList();
  }

  @Test
  void pairwiseNamesTheOneSlowLink() throws Exception {
    assertThat(findings(run(4, "10.0.0.4", PAIRWISE + " -J links.json")))
        .containsExactly("# Slow link: node1 -> node3", "# Links below the minimum : 1 FAILED");
    assertThat(new Shell(directory).run("tutti report links.json").lines())
        .hasSize(1 + 12)
        .anyMatch(line -> line.matches(".*,0\\.00[01]\\d*,+node1,node3"));
  }

  @Test
  void pairwiseNamesAHostThatIsSlowToAll() throws Exception {
    assertThat(findings(run(3, "10.0.0.0/24", PAIRWISE)))
        .containsExactly("# Slow host: node1 sends", "# Links below the minimum : 2 FAILED");
  }
}
