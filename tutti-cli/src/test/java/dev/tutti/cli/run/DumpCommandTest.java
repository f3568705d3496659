package dev.tutti.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import dev.tutti.conformance.Ranks;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class DumpCommandTest {
  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @Test
  @Tag("long")
  void showsWhoIsBehindAndLeavesTheJobRunning() throws Exception {
    Shell shell = new Shell(directory);
    try (Ranks ranks = new Ranks(2, directory, Map.of())) {
      ranks.connect();
      ranks.tell("sum", 0);
      String dump = "tutti dump " + ranks.get(1).pid() + " " + ranks.get(0).pid();
      Result result;
      do {
        result = shell.run(dump);
      } while (result.out().isEmpty());

      assertThat(result.out())
          .containsSubsequence("as rank 0", "call 2, allReduce", "rank 1 (", "call 1, allReduce")
          .containsOnlyOnce("call 2");
      assertThat(result.err()).contains(ranks.get(1).pid() + " has not waited");
      assertThat(result.status()).isEqualTo(1);

      ranks.get(1).signal("STOP");
      assertThat(shell.run(dump).err()).contains(ranks.get(1).pid() + " is stopped");
      ranks.get(1).signal("CONT");
      ranks.tell("sum", 1);
      assertThat(ranks.answers(0, 1)).containsOnly("2");
    }
  }

  @Test
  void leavesOtherProgramsAlone() throws Exception {
    Result result = new Shell(directory).run("tutti dump $$ 99999999; echo $?");

    assertThat(result.err()).contains("is not a JVM of yours", "99999999 does not exist");
    assertThat(result.lines()).containsExactly("1");
  }
}
