package dev.tutti.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.FreePort;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code examples/Elastic.java}, with each way of going on. */
@Tag("long")
class ElasticTest {
  private static final String ELASTIC = " '" + Shell.BIN + "/../examples/Elastic.java' ";
  private static final String ANSWER = "y = 3.000000 x + 2.000000";

  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @Test
  void theSurvivorsFindTheAnswer() throws Exception {
    Result result = new Shell(directory).run("tutti run -n 4" + ELASTIC);

    assertThat(result.lines()).containsExactly("Lost rank 3; going on with 3 ranks", ANSWER);
    assertThat(result.status()).isZero();
  }

  @Test
  void theyNeedNoLauncher() throws Exception {

    Result result =
        new Shell(directory)
            .run(
                "export HOME=$PWD WORLD_SIZE=3 MASTER_ADDR=127.0.0.1 MASTER_PORT=%d; for r in 0 1 2; do RANK=$r tutti java %s & done; wait"
                    .formatted(FreePort.pick(), ELASTIC));

    assertThat(result.lines()).containsExactly("Lost rank 2; going on with 2 ranks", ANSWER);
  }

  @Test
  void theLauncherStartsAReplacementThatCatchesUp() throws Exception {
    Result result =
        new Shell(directory)
            .run("tutti run -n 3 --max-failures 1 --replace" + ELASTIC + "--rejoin");

    assertThat(result.lines()).containsExactly("Lost rank 2; going on with 3 ranks", ANSWER);
    assertThat(result.err()).contains("failed with status 1; starting it again");
    assertThat(result.status()).isZero();
  }
}
