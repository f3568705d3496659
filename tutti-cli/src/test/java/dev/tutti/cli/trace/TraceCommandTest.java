package dev.tutti.cli.trace;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tutti.Prerequisites;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import dev.tutti.trace.MadeUpRank;
import dev.tutti.trace.Origin;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, recorded and read by the commands that a user types. */
class TraceCommandTest {
  private static final String RANK = " -cp \"$CLASSES\" dev.tutti.cli.trace.TracedRank ";
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  private Result run(String script) throws Exception {
    return new Shell(directory).run(script);
  }

  private Result succeed(String script) throws Exception {
    Result result = run(script);
    assertThat(result.status()).as(result.err()).isZero();
    return result;
  }

  private JsonNode summary() throws Exception {
    return JSON.readTree(succeed("tutti trace t --json").out());
  }

  private static long callsOf(JsonNode owner, String name) {
    return owner
        .get("tally")
        .valueStream()
        .filter(row -> row.get("name").asText().equals(name))
        .mapToLong(row -> row.get("calls").asLong())
        .sum();
  }

  @Test
  void aRunIsTalliedAndItsStragglerNamed() throws Exception {
    succeed("tutti run -n 2 --trace t" + RANK + "sleep");
    assertThat(succeed("tutti trace t --per-rank --per-host").out())
        .containsPattern("Name +Time +Share +Calls +Mean +Min +Max +Bytes +Errors")
        .containsPattern("\nallReduce .*% +20 .* 160 B +0\n")
        .containsPattern("\nRank 1 on .*\n.*\n(.*\n)?allReduce .*% +10 .* 80 B +0\n")
        .contains("with ranks 0-1", "Straggler: rank 1 on", "of 10 collectives");
  }

  @Test
  @Tag("long")
  void aRankThatCollectsIsBlamedWithItsPauses() throws Exception {
    for (String collector : List.of("G1", "Serial")) {
      succeed("tutti run -n 2 --trace t -XX:+Use" + collector + "GC" + RANK + "collect");
      JsonNode straggler = summary().get("straggler");
      assertThat(straggler.get("rank").asInt()).isEqualTo(1);
      assertThat(straggler.get("gc_pauses").asInt()).isGreaterThanOrEqualTo(30);
      long delay = straggler.get("delay_ns").asLong();
      assertThat(straggler.get("delay_in_gc_ns").asLong()).isBetween(delay * 2 / 3, delay);
    }
  }

  @Test
  @Tag("long")
  void aKilledRankLosesNoCall() throws Exception {
    assertThat(run("tutti run -n 2 --trace t" + RANK + "die").status()).isNotZero();
    JsonNode summary = summary();
    assertThat(summary.get("format_version").asInt()).isEqualTo(1);
    assertThat(callsOf(summary.get("ranks").get(1), "allReduce")).isEqualTo(2500);
    assertThat(summary.get("notes").toString())
        .contains("ended without closing", "Rank 1: never arrived at call 2501");
  }

  @Test
  @Tag("long")
  void theTimelineAlignsARankInATimeNamespace() throws Exception {
    Prerequisites.require(run("unshare --time --fork true").status() == 0, "time namespaces");
    String rank = "tutti java" + RANK + "sleep";
    succeed(
        "export TUTTI_TRACE=t TUTTI_SIZE=2 TUTTI_RENDEZVOUS=file:$PWD/meeting TUTTI_TIMEOUT=60s; "
            + ("TUTTI_RANK=1 unshare --time --monotonic 98765 --fork " + rank + " & ")
            + ("TUTTI_RANK=0 " + rank + " && wait $!"));
    succeed("tutti trace t --timeline timeline.json");
    JsonNode events = JSON.readTree(directory.resolve("timeline.json").toFile()).get("traceEvents");
    assertThat(named(events, "process_name", 2).getFirst().at("/args/name").asText())
        .startsWith("rank 1");
    List<JsonNode> early = named(events, "allReduce", 1);
    List<JsonNode> late = named(events, "allReduce", 2);
    assertThat(late).hasSize(10);
    JsonNode summary = summary();
    // The clocks' error is as large as the wait for a core was when the ranks compared them.
    double slack = 1000 + summary.get("clock_error_ns").asDouble() / 1000;
    for (int call = 0; call < late.size(); call++) {
      assertThat(late.get(call).at("/args/sequence").asInt()).isEqualTo(call + 1);
      assertThat(late.get(call).get("ts").asDouble()).isLessThan(end(early.get(call)) + slack);
      assertThat(early.get(call).get("ts").asDouble()).isLessThan(end(late.get(call)) + slack);
    }
    assertThat(summary.get("clock_error_ns").asLong()).isBetween(1L, 1_000_000_000L);
    assertThat(summary.at("/straggler/rank").asInt()).isEqualTo(1);
  }

  private static List<JsonNode> named(JsonNode events, String name, int pid) {
    return events
        .valueStream()
        .filter(event -> event.get("name").asText().equals(name) && event.get("pid").asInt() == pid)
        .toList();
  }

  private static double end(JsonNode event) {
    return event.get("ts").asDouble() + event.get("dur").asDouble();
  }

  @Test
  @Tag("long")
  void aFullDiskFailsNoJob() throws Exception {
    Prerequisites.require(run("unshare --mount true").status() == 0, "mount namespaces");
    String job = "tutti run -n 2 --trace small" + RANK + "20000";
    Result result =
        succeed(
            "mkdir small && unshare --mount bash -c 'mount -t tmpfs -o size=512k tmpfs small && "
                + (job + " && cp -r small t && " + job + "'"));
    assertThat(result.err()).contains("the job goes on", "No space left");
    JsonNode summary = summary();
    assertThat(callsOf(summary, "allReduce")).isBetween(8_000L, 14_000L);
    assertThat(summary.get("notes").toString()).contains("Ranks 0-1: stopped recording");
  }

  @Test
  @Tag("long")
  void anUntracedJobLoadsNeitherJfrNorJmx() throws Exception {
    succeed("tutti java -Xlog:class+load:file=classes" + RANK + "1");
    assertThat(Files.readString(directory.resolve("classes")))
        .contains("dev.tutti.engine.Engine")
        .doesNotContain("jdk.jfr", "java.lang.management", "javax.management", "trace.Monitor");
  }

  @Test
  @Tag("long")
  void javaBaseAloneIsEnough() throws Exception {
    String watched = "TUTTI_MONITOR=on TUTTI_SLOW_CALL=1ns ";
    Result result =
        succeed(watched + "tutti run -n 2 --trace t --limit-modules java.base" + RANK + "3");
    assertThat(result.err()).contains("no GC pauses");
    assertThat(callsOf(summary(), "allReduce")).isEqualTo(6);
  }

  @Test
  @Tag("long")
  void tracedCallsAllocateNothing() throws Exception {
    assertThat(succeed("tutti run -n 2 --trace t" + RANK + "allocate").out())
        .contains("allocated 0 bytes");
  }

  @Test
  @Tag("long")
  void tenMillionEventsFitASmallHeap() throws Exception {
    for (int rank = 0; rank < 4; rank++) {
      Origin origin = new Origin(1, rank, 4, 1, 0, 0, "host" + rank, "clock" + rank, "tcp");
      try (MadeUpRank file = new MadeUpRank(directory.resolve("t"), origin)) {
        for (long time = 0; time < 2_500_000_000L; time += 1000) {
          file.call(time + (rank == 2 && time > 0 ? 500 : 0), time + 600);
        }
      }
    }
    JsonNode summary =
        JSON.readTree(succeed("JDK_JAVA_OPTIONS=-Xmx24m tutti trace t --json").out());
    assertThat(callsOf(summary, "allReduce")).isEqualTo(10_000_000);
    assertThat(summary.at("/straggler/rank").asInt()).isEqualTo(2);
    assertThat(succeed("tutti trace t --events | head -n 2").lines()).hasSize(2);

    Files.writeString(directory.resolve("t/notes.trace"), "not one");
    Result result = run("tutti trace t");
    assertThat(result.out()).contains("10000000");
    assertThat(result.err()).contains("notes.trace is not a Tutti trace");
    assertThat(result.status()).isEqualTo(1);
  }
}
