package dev.tutti.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Prerequisites;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a user does with a fresh clone. */
@Tag("long")
@Timeout(600)
@EnabledOnOs(OS.LINUX)
class CheckoutTest {
  /** Commits the working tree to a repository of its own, so that edits are tested too. */
  private static final String CLONE =
      """
      git init -q --bare origin
      origin=(git --git-dir="$PWD/origin" --work-tree="$CHECKOUT" -C "$CHECKOUT")
      "${origin[@]}" add .gitignore pom.xml bin examples 'tutti-*'
      "${origin[@]}" -c user.name=test -c user.email= -c commit.gpgSign=false commit -qm test
      git clone -q "file://$PWD/origin" 'my clone'
      """;

  @TempDir Path directory;

  @BeforeEach
  void cloneTheSources() throws Exception {
    Prerequisites.programs("git", "mvn");
    succeed(CLONE);
  }

  @Test
  void buildsAndRunsTheMainJob() throws Exception {
    Result result = succeed("cd 'my clone'; bin/tutti run -n 4 examples/Palette.java");

    assertThat(result.out()).contains("ranks: 4");
    assertThat(directory.resolve("my clone/palette.png")).isNotEmptyFile();
  }

  private Result succeed(String script) throws Exception {
    Result result = new Shell(directory).run("set -e; " + script);
    assertThat(result.status()).as(result.out() + result.err()).isZero();
    return result;
  }
}
