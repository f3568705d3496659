package dev.tutti.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JavaCommandTest {
  @TempDir static Path directory;
  private static Shell shell;

  @BeforeAll
  static void createPrograms() throws Exception {
    Shell.build();
    shell = new Shell(directory);
    Files.writeString(
        directory.resolve("manifest"),
        "Main-Class: " + Probe.NAME + "\nAdd-Opens: java.base/java.io java.base/java.nio\n");
    Files.writeString(directory.resolve("options"), "-Dp=1 # A comment.\n-jar 'my app.jar'\n");
    Result result =
        shell.run(
            "cp -r \"$CLASSES/dev\" . && \"$JAVA_HOME/bin/jar\" cfm 'my app.jar' manifest dev");
    assertThat(result.status()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tutti java -Dp=1 " + Probe.NAME,
        "cd /; CLASSPATH=$CLASSES tutti java -Dp=1 " + Probe.NAME,
        "cd /; tutti java -cp wrong -classpath \"$CLASSES\" -Dp=1 " + Probe.NAME,
        "cd /; tutti java --add-modules java.sql -Dp=1 --class-path=\"$CLASSES\" " + Probe.NAME,
        "tutti java -jar -Dp=1 'my app.jar'",
        "tutti java @options"
      })
  void addsTheLibraryHoweverTheProgramIsNamed(String command) throws Exception {
    Result result = shell.run(command + " echo -cp @options \"it's \\$x\" ''");

    assertThat(result.out()).isEqualTo("INT8 1 [echo, -cp, @options, it's $x, ]\n");
  }

  @Test
  void runsASourceFileWithTheVectorApi() throws Exception {
    Files.writeString(
        directory.resolve("App.java"),
        """
        void main() {
          IO.println(dev.tutti.DataType.INT8 + " " + jdk.incubator.vector.IntVector.SPECIES_64.length());
        }
        """);

    assertThat(shell.run("tutti java App.java").out()).isEqualTo("INT8 2\n");
  }

  @Test
  void startsFromTheClassArchiveUnlessTheProgramBringsItsOwnTutti() throws Exception {
    String loaded = " -Xlog:class+load " + Probe.NAME + " echo | grep 'dev.tutti.DataType '";
    String ownCopy = "cp \"$(tutti classpath | cut -d: -f1)\" own.jar; ";

    assertThat(shell.run("tutti java" + loaded).out()).contains("shared objects file");
    assertThat(shell.run(ownCopy + "tutti java -cp .:own.jar" + loaded).out()).contains("own.jar");
    assertThat(shell.run("JAVA_TOOL_OPTIONS=-XX:AOTMode=auto tutti java" + loaded).out())
        .contains("tutti-core.jar");
  }

  @Test
  void honoursWhatAJarOpens() throws Exception {
    assertThat(JavaCommandLine.of(List.of("-jar", directory.resolve("my app.jar").toString())))
        .contains(
            "--add-opens=java.base/java.io=ALL-UNNAMED",
            "--add-opens=java.base/java.nio=ALL-UNNAMED");
  }

  @Test
  void becomesTheProgram() throws Exception {
    List<String> pids = shell.run("echo $$; exec tutti java " + Probe.NAME + " pid").lines();

    assertThat(pids).hasSize(2).containsOnly(pids.getFirst());
  }

  @Test
  void printsOnlyTheLibrarysClassPath() throws Exception {
    Result result = shell.run("tutti classpath");

    assertThat(result.out()).hasLineCount(1).contains("/tutti-core.jar:").doesNotContain("cli.jar");
    assertThat(result.out().strip().split(":", -1))
        .allSatisfy(jar -> assertThat(Path.of(jar)).isRegularFile().asString().contains("/tutti-"));
    assertThat(result.err()).isEmpty();
  }
}
