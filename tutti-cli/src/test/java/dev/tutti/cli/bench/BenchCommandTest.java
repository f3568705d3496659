package dev.tutti.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/tutti bench}, with processes as ranks. */
class BenchCommandTest {
  private static final String QUICK = " -b 1K -e 4K -f 4 --jit-warmup 0.01";

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @Test
  void startsRanksAndWritesJsonBesideAnEarlierReport() throws Exception {
    Result result =
        run(
            "echo kept >'a b.json'; TUTTI_SECRET=hidden JDK_JAVA_OPTIONS=-Duser.language=de"
                + " tutti bench alltoall_perf --ranks 2 -g 1 -n 9 -n5 -J 'a b.json'"
                + QUICK);

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out())
        .containsPattern("\n +4096 +512 +float +none +-1( +[\\d.]+){3} +0( +[\\d.]+){3} +N/A\n");
    assertThat(directory.resolve("a b.json")).hasContent("kept");
    JsonNode json = new ObjectMapper().readTree(directory.resolve("a b.json.0").toFile());
    assertThat(json.toString()).doesNotContain("hidden");
    assertThat(json.at("/version").asInt()).isEqualTo(3);
    assertThat(json.at("/config/iterations").asInt()).isEqualTo(5);
    assertThat(json.at("/config/devices").findValuesAsText("pid"))
        .hasSize(2)
        .doesNotHaveDuplicates();
    assertThat(json.at("/results/1/in_place/nwrong").isNull()).isTrue();
    JsonNode half = json.at("/results/1/out_of_place");
    assertThat(half.get("bus_bw").asDouble())
        .isCloseTo(4.096 / 2 / half.get("time").asDouble(), withinPercentage(0.01));
    assertThat(json.at("/average_bus_bandwidth/bandwidth").asDouble())
        .isCloseTo(
            json.findValues("bus_bw").stream().mapToDouble(JsonNode::asDouble).sum() / 4,
            withinPercentage(0.01));
    assertThat(json.at("/out_of_bounds/okay").textValue()).isEqualTo("true");
  }

  @Test
  void joinsTheSurroundingJob() throws Exception {
    Result result =
        run(
            """
        mkdir -m 700 job; export TUTTI_SIZE=2 TUTTI_RENDEZVOUS=file://$PWD/job
        bench() { TUTTI_RANK=$1 tutti bench all_reduce -T 60 --memory-kind shared %s; }
        bench 1 & bench 0 && wait $!
        """
                .formatted(QUICK));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out()).containsOnlyOnce("#  Rank  1").containsOnlyOnce(": 0 OK");
  }

  @Test
  void runsThreadsAndFailsBelowTheExpectedBandwidth() throws Exception {
    Result result = run("NCCL_TESTS_MIN_BW=1000000 tutti bench reduce -t 3" + QUICK);

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).contains("#  Rank  2", ": 0 OK", "FAILED");
  }

  @Test
  void explainsAMistakeOnceBeforeStartingRanks() throws Exception {
    Result result = run("tutti bench hypercube --ranks 3");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).containsOnlyOnce("tutti bench: hypercube needs");
  }

  private Result run(String script) throws Exception {
    return new Shell(directory).run(script);
  }
}
