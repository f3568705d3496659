package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Ranks as real processes, with and without what makes them fast. */
@EnabledOnOs(OS.LINUX)
class ProcessesTest {
  private static final String VECTORS = "--add-modules=jdk.incubator.vector";
  private static final String NATIVE = "--enable-native-access=ALL-UNNAMED";
  private static final String ADVICE = "Tutti could be faster";

  @TempDir Path directory;

  /** Runs a {@link RankProgram} with a JVM for each list of flags, and returns all their output. */
  private String launch(String program, Map<String, String> variables, List<List<String>> flags)
      throws Exception {
    Path output = directory.resolve("output");
    List<Process> ranks = new ArrayList<>();
    try {
      for (List<String> own : flags) {
        List<String> command = new ArrayList<>(own);
        command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(
            List.of(
                "-cp",
                System.getProperty("java.class.path"),
                RankProgram.class.getName(),
                program));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()));
        Map<String, String> environment = builder.environment();
        environment.putAll(variables);
        environment.put("TUTTI_RANK", String.valueOf(ranks.size()));
        environment.put("TUTTI_SIZE", String.valueOf(flags.size()));
        environment.put("TUTTI_RENDEZVOUS", directory.resolve("meeting").toUri().toString());
        environment.put("TUTTI_TIMEOUT", Suite.PATIENCE.toSeconds() + "s");
        ranks.add(builder.start());
      }
      for (Process rank : ranks) {
        assertThat(rank.waitFor()).as(Files.readString(output)).isZero();
      }
      return Files.readString(output);
    } finally {
      ranks.forEach(Process::destroyForcibly);
    }
  }

  private String launch(String program, Map<String, String> variables, String... flags)
      throws Exception {
    return launch(program, variables, List.of(List.of(flags), List.of(flags)));
  }

  @Test
  void withEverythingThereIsNothingToAdvise() throws Exception {
    assertThat(launch("collectives", Map.of(), VECTORS, NATIVE)).doesNotContain(ADVICE);
  }

  @Test
  void withoutTheVectorModule() throws Exception {
    assertThat(launch("collectives", Map.of(), NATIVE))
        .containsOnlyOnce(ADVICE)
        .contains("--add-modules jdk.incubator.vector")
        .doesNotContain(NATIVE);
  }

  @Test
  void withNativeCallsTurnedOff() throws Exception {
    assertThat(launch("collectives", Map.of("TUTTI_NATIVE", "off"), VECTORS, NATIVE))
        .containsOnlyOnce(ADVICE)
        .contains("TUTTI_NATIVE");
  }

  @Test
  void withNativeAccessDeniedToOneRank() throws Exception {
    List<List<String>> flags =
        List.of(List.of(VECTORS, NATIVE), List.of("--illegal-native-access=deny"));
    assertThat(launch("collectives", Map.of(), flags)).containsOnlyOnce(ADVICE).contains(NATIVE);
  }

  @Test
  void aRankThatDiesIsNamed() throws Exception {
    assertThat(launch("death", Map.of(), VECTORS, NATIVE)).containsPattern("rank 1 .* died");
  }

  @Test
  @Tag("long")
  void memoryStaysUnder4MebibytesARankWhateverTheSizeOfCalls() throws Exception {
    List<String> flags =
        List.of(
            VECTORS,
            NATIVE,
            "-XX:NativeMemoryTracking=summary",
            "-XX:+UseSerialGC",
            "-XX:MarkSweepDeadRatio=0");
    assertThat(launch("footprint", Map.of(), List.of(flags))).contains("64 ranks");
  }

  /** It takes a JVM of its own, since other tests would decide what its compiler inlines. */
  @Test
  void warmBlockingCallsAllocateNothing() throws Exception {
    assertThat(launch("allocation", Map.of(), VECTORS, NATIVE)).contains("allocated 0 bytes");
  }
}
