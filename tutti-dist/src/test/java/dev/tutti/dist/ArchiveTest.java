package dev.tutti.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked into a read-only path with spaces and called through a link. */
@EnabledOnOs(OS.LINUX)
class ArchiveTest {
  private static final String SET_UP =
      """
      mkdir 'my programs' tools
      tar -xzf "$CHECKOUT/tutti-dist/target/tutti-$VERSION.tar.gz" -C 'my programs'
      ln -s "my programs/tutti-$VERSION" home
      ln -s ../home/bin/tutti tools/tutti
      cp /bin/false tools/mvn
      chmod -R a-w 'my programs'
      """;

  /** Permissions do not stop root, so this shows whether anything was written. */
  private static final String LIST = "find 'my programs' -printf '%p %s %T@\\n'";

  @TempDir static Path directory;

  private static String unpacked;

  @BeforeAll
  static void unpack() throws Exception {
    unpacked = succeed("set -e; " + SET_UP + LIST);
  }

  @Test
  void runsTheMainJobAndLeavesItsFolderAlone() throws Exception {
    assertThat(succeed("tutti run -n 4 home/examples/Palette.java")).contains("ranks: 4");
    assertThat(directory.resolve("palette.png")).isNotEmptyFile();
    assertThat(succeed(LIST)).isEqualTo(unpacked);
  }

  /** With this option a JVM refuses to start unless the cache fits. */
  @Test
  void startsFromOneCacheInTheUsersFolder() throws Exception {
    succeed("tutti classpath & tutti classpath; wait");
    Result result = run("JDK_JAVA_OPTIONS=-XX:AOTMode=on tutti classpath");

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out()).contains("/my programs/", "/lib/tutti-core-");
    assertThat(succeed("ls 'my cache/tutti'")).matches("\\d+\\.aot\n\\d+\\.aot\\.ranks\n");
  }

  @Test
  void startsWhereNoCacheCanBeWritten() throws Exception {
    assertThat(succeed("unset XDG_CACHE_HOME HOME; tutti --version"))
        .isEqualTo("tutti " + System.getenv("VERSION") + "\n");
  }

  @Test
  void toolsThatAreNoRanksPrintNoWarning() throws Exception {
    assertThat(succeed("tutti bench all_reduce --help")).contains("--ranks");
    assertThat(run("tutti trace nowhere").err()).startsWith("tutti trace: ");
    assertThat(run("tutti doctor --ranks 0").err()).startsWith("tutti doctor: ");
  }

  @Test
  void completesCommandsAndOptions() throws Exception {
    String complete =
        """
        source home/completion/tutti.bash
        compopt() { :; } # The real one works only at a prompt.
        COMP_LINE='%s'; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        $(complete -p tutti | awk '{print $(NF - 1)}'); echo "${COMPREPLY[@]}"
        """;

    assertThat(succeed(complete.formatted("tutti doc"))).isEqualTo("doctor\n");
    assertThat(succeed(complete.formatted("tutti run --tag"))).isEqualTo("--tag-output\n");
  }

  @Test
  void hasTheLicenceAndNoJarOfTests() throws Exception {
    assertThat(Files.readString(directory.resolve("home/LICENSE"))).contains("Apache License");
    assertThat(succeed("ls home/lib")).contains("picocli").doesNotContain("junit", "-tests");
  }

  private static Result run(String script) throws Exception {
    return new Shell(directory)
        .run("export PATH=$PWD/tools:$PATH XDG_CACHE_HOME=\"$PWD/my cache\"; " + script);
  }

  private static String succeed(String script) throws Exception {
    Result result = run(script);
    assertThat(result.err()).isEmpty();
    assertThat(result.status()).isZero();
    return result.out();
  }
}
