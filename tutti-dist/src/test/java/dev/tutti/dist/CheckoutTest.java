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

  private static final String INSTALL_AND_CONSUME =
      """
      export PRIVATE_REPOSITORY=$PWD/repository
      cp -r 'my clone/tutti-dist/src/consumer' app
      mvn -B -q -s app/settings.xml -f 'my clone' -pl tutti-core -am -Dmaven.test.skip install
      mvn -B -q -s app/settings.xml -f app
      """;

  private static final String INCUBATOR_WARNING =
      "WARNING: Using incubator modules: jdk.incubator.vector\n";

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

  @Test
  void installsJarsThatAnotherProjectRunsOnEitherPath() throws Exception {
    succeed(INSTALL_AND_CONSUME);
    assertThat(directory.resolve("app/target/dependency").toFile().list())
        .containsExactly("tutti-core-" + System.getenv("VERSION") + ".jar");

    String vectors = "--add-modules jdk.incubator.vector ";
    String classPath = "--enable-native-access=ALL-UNNAMED -cp 'classes:dependency/*' app.Main";
    String modulePath = "--enable-native-access=dev.tutti -p classes:dependency -m app/app.Main";
    Result unnamed = java(vectors + classPath);
    assertThat(unnamed.out()).isEqualTo("null 3.0\n");
    assertThat(unnamed.err()).isEqualTo(INCUBATOR_WARNING);

    Result named = java(vectors + "-Dcom.sun.management.jmxremote " + modulePath + " count");
    assertThat(named.out()).isEqualTo("dev.tutti 3.0\n1 call\n");
    assertThat(named.err()).isEqualTo(INCUBATOR_WARNING);

    Result bare = java("--limit-modules app " + modulePath);
    assertThat(bare.out()).isEqualTo("dev.tutti 3.0\n");
    assertThat(bare.err()).contains("Reductions are scalar");
  }

  private Result java(String arguments) throws Exception {
    return succeed("cd app/target; \"$JAVA_HOME/bin/java\" " + arguments);
  }

  private Result succeed(String script) throws Exception {
    Result result = new Shell(directory).run("set -e; " + script);
    assertThat(result.status()).as(result.out() + result.err()).isZero();
    return result;
  }
}
