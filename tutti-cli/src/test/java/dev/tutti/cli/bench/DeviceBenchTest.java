package dev.tutti.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.cli.FakeGpus;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code tutti bench --memory-kind device}, on test doubles of the driver and NCCL. */
@EnabledOnOs(OS.LINUX)
class DeviceBenchTest {
  private static final String BENCH = "tutti bench --memory-kind device --jit-warmup 0 -n 3 ";

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource
  void everyCollectiveIsRightOnFourGpus(Operation operation) throws Exception {
    String out =
        pass(FakeGpus.exports() + BENCH + operation.programName() + " -g 4 -r 1 -b 8 -e 32K -f 64");

    assertThat(out).contains("Device path: " + (operation.isMessages() ? "staged" : "NCCL"));
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(
      strings = {"-d all -o all", "-z 1", "-z 2 -u 1", "-z 3 -I 1 --percentiles", "-n 1100 -C 1"})
  void threeGpusPassWith(String flags) throws Exception {
    assertThat(pass(FakeGpus.exports() + BENCH + "all_reduce -g 3 -b 1K -e 1K " + flags))
        .contains("Device path: NCCL");
  }

  @Test
  @Tag("long")
  void ranksAreProcessesTimesThreadsTimesGpus() throws Exception {
    String out =
        pass(
            FakeGpus.exportsWith(FakeGpus.CARD_FACTS, directory)
                + BENCH
                + "all_gather --ranks 2 -t 2 -g 2 -b 6M -e 1G -i 1G -n 1 -J out.json");

    assertThat(out)
        .containsPattern(
            "#  Rank  7 Group  0 Pid +\\d+ on .* device  3 \\[0000:a3:00] Test double\n")
        .contains("staged through host memory: ranks 0 and 4 share a GPU")
        .contains("Reducing maxBytes to " + (8 << 20));
    JsonNode json = new ObjectMapper().readTree(directory.resolve("out.json").toFile());
    assertThat(json.at("/device_path").asText()).startsWith("staged");
    assertThat(json.at("/config/devices").findValuesAsText("device"))
        .containsExactly("0", "1", "2", "3", "0", "1", "2", "3");
    assertThat(json.at("/config/devices").findValuesAsText("pid").stream().distinct()).hasSize(2);
  }

  @Test
  @Tag("long")
  void anElementThatNcclLeavesOutIsCountedPastTheFirstWindow() throws Exception {
    String faulty =
        """
        int ncclAllReduce(void *in, void *out, size_t count, int type, int op, void *comm, void *stream) {
          return NEXT(ncclAllReduce)(in, out, count - 1, type, op, comm, stream);
        }
        """;
    Result result =
        run(FakeGpus.exportsWith(faulty, directory) + BENCH + "all_reduce -g 2 -b 5M -e 5M");

    assertThat(result.status()).as("%s", result).isOne();
    assertThat(result.out()).contains("Out of bounds values : 4 FAILED");
  }

  @Test
  @Tag("long")
  void aPluginSeesNcclAsInACProgramAndCannotKeepTheJvmsSignals() throws Exception {
    String plugin =
        """
        typedef struct { char bytes[128]; } Id;
        static void crash(int signal) { _Exit(9); }
        int ncclCommInitRank(void **comm, int ranks, Id id, int rank) {
          void *program = dlopen(NULL, RTLD_NOW);
          printf("plugin: %d %d\\n", !!dlsym(program, "ncclGetVersion"), !!getenv("IPATH_NO_BACKTRACE"));
          fflush(stdout);
          signal(SIGHUP, crash);
          return NEXT(ncclCommInitRank)(comm, ranks, id, rank);
        }
        int ncclCommDestroy(void *comm) {
          struct sigaction now;
          sigaction(SIGHUP, NULL, &now);
          puts(now.sa_handler == crash ? "handler: plugin's" : "handler: JVM's");
          fflush(stdout);
          return NEXT(ncclCommDestroy)(comm);
        }
        """;

    assertThat(pass(FakeGpus.exportsWith(plugin, directory) + BENCH + "reduce -g 2 -b 8 -e 8"))
        .contains("plugin: 1 1", "handler: JVM's")
        .doesNotContain("handler: plugin's");
  }

  @Test
  @Tag("long")
  void pairwiseMeasuresBetweenTheGpusAskedFor() throws Exception {
    Result result =
        run(FakeGpus.exports() + "NCCL_TESTS_DEVICE=2 " + BENCH + "pairwise -g 2 -e 4K");
    Result beyond =
        run(FakeGpus.exports() + "NCCL_TESTS_DEVICE=3 " + BENCH + "pairwise -g 2 -e 4K");

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out()).contains("Typical bandwidth");
    assertThat(complaints(beyond)).contains("the GPUs are 0 to 3").hasLineCount(1);
  }

  @Test
  void withNoDriverTheLauncherSaysOneLine() throws Exception {
    assertOneLine(run("TUTTI_CUDA_LIBRARY=absent.so " + BENCH + "all_reduce --ranks 3"), "");
  }

  @Test
  @Tag("long")
  void whereOneRankHasNoGpuTheJobSaysOneLine() throws Exception {
    String job =
        """
        mkdir -m 700 job; export TUTTI_SIZE=2 TUTTI_RENDEZVOUS=file://$PWD/job
        bench() { TUTTI_RANK=$1 %s all_reduce -g 2; }
        TUTTI_TEST_GPUS=0 bench 1 & bench 0 || wait $!
        """
            .formatted(BENCH);

    assertOneLine(run(FakeGpus.exports() + job), "rank 1 on .*: ");
  }

  @Test
  void anAverageMayBeScaledButNotWrong() {
    for (int ranks = 3; ranks < 16; ranks++) {
      TestData data = new TestData(DataType.FLOAT32, ReduceOp.AVERAGE, ranks, ranks, false);
      for (int index = 0; index < 1000; index++) {
        float scaled = 0;
        for (int rank = 0; rank < ranks; rank++) {
          scaled += Float.intBitsToFloat((int) data.input(rank, index)) * (1f / ranks);
        }
        Span results = Span.of(new float[] {scaled, scaled * 1.000002f, Float.intBitsToFloat(-1)});

        assertThat(data.holds(results, 0, data.reduced(index))).isTrue();
        assertThat(data.holds(results, 1, data.reduced(index))).isFalse();
        assertThat(data.holds(results, 2, data.reduced(index))).isFalse();
      }
    }
  }

  private static void assertOneLine(Result result, String where) {
    assertThat(result.status()).as("%s", result).isOne();
    assertThat(result.out() + complaints(result))
        .matches("tutti bench: " + where + "Device memory needs a GPU, but .*\n");
  }

  /** Leaves out what every JVM with the Vector API prints. */
  private static String complaints(Result result) {
    return result.err().replaceAll("WARNING: Using incubator modules.*\n", "");
  }

  private String pass(String script) throws Exception {
    Result result = run(script);
    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out()).contains("Out of bounds values : 0 OK");
    return result.out();
  }

  private Result run(String script) throws Exception {
    return new Shell(directory).run("export TUTTI_SECRET=test; " + script);
  }
}
