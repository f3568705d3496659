package dev.tutti.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import dev.tutti.os.Ranges;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class RunCommandTest {
  private static final String RUN_TWO = "tutti run -n 2 " + Probe.ARGUMENTS;

  private Shell shell;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @BeforeEach
  void openShell(@TempDir Path directory) {
    shell = new Shell(directory);
  }

  @Test
  void tellsRanksTheirPlaceAndHidesAnOuterLaunchers() throws Exception {
    Result result =
        shell.run(
            "OMPI_X=outer PMI_FD=outer SLURM_PROCID=outer RANK=outer TUTTI_RANK=outer RANKING=kept "
                + RUN_TWO
                + " environment | grep -E '^TUTTI_|^RANKING|=outer$'");

    assertThat(result.lines())
        .containsOnlyOnce("TUTTI_RANK=0", "TUTTI_RANK=1")
        .contains("TUTTI_SIZE=2", "RANKING=kept")
        .noneMatch(line -> line.endsWith("=outer"));
    assertThat(result.err()).isEmpty();
  }

  @Test
  void providesOnePrivateDirectoryAndDeletesIt() throws Exception {
    List<String> lines = shell.run(RUN_TWO + " rendezvous | LC_ALL=C sort -u").lines();

    assertThat(lines).hasSize(2).endsWith("rwx------");
    assertThat(Path.of(lines.getFirst())).doesNotExist();
  }

  @Test
  void leavesTheProgramsArgumentsAlone() throws Exception {
    Result result =
        shell.run("tutti run -n 1 -Dp=1 " + Probe.ARGUMENTS + " echo -n 3 -- -cp @x -h '' '\"q\"'");

    assertThat(result.out()).isEqualTo("INT8 1 [echo, -n, 3, --, -cp, @x, -h, , \"q\"]\n");
  }

  @Test
  void tagsOutputAndGivesStdinToRankZero() throws Exception {
    Result result =
        shell.run("echo hello | tutti run -n 2 --tag-output " + Probe.ARGUMENTS + " read");

    assertThat(result.lines()).containsExactlyInAnyOrder("[0] hello", "[1] null");
  }

  @Test
  void keepsLinesWholeForASlowReader() throws Exception {
    Result result = shell.run(RUN_TWO + " chatter 600 2>&1 | { sleep 1; cat; }");

    assertThat(result.lines()).hasSize(1200).containsOnly("0".repeat(100), "1".repeat(100));
  }

  @Test
  void endsWhenItsReaderDoes() throws Exception {
    Result result = shell.run(RUN_TWO + " chatter " + Long.MAX_VALUE + " 2>/dev/null | head -1");

    assertThat(result.status()).isEqualTo(141);
    assertThat(result.lines()).hasSize(1);
  }

  @Test
  void doesNotWaitForAChildThatHoldsARanksOutput() throws Exception {
    Result result = shell.run("tutti run -n 1 " + Probe.ARGUMENTS + " detach");
    var child = ProcessHandle.of(Long.parseLong(result.out()));
    child.ifPresent(ProcessHandle::destroy);

    assertThat(child).isPresent();
    assertThat(result.status()).isZero();
  }

  @Test
  void bindsRanksToDifferentCpusUnlessToldNotTo() throws Exception {
    int cpus = Cpu.allowed().size();
    assumeTrue(cpus >= 2 && shell.run("command -v taskset").status() == 0);

    assertThat(cpusOfRanks("tutti run -n 2")).isNotEmpty().doesNotHaveDuplicates();
    assertThat(cpusOfRanks("tutti run -n 2 --bind none")).hasSize(2 * cpus);
    String quotaOfOne = "JDK_JAVA_OPTIONS=-XX:ActiveProcessorCount=1 ";
    assertThat(cpusOfRanks(quotaOfOne + "tutti run -n 2")).hasSize(2 * cpus);
  }

  @Test
  void endsEveryProcessAfterAFailureAndReturnsTheFirst() throws Exception {
    Result result = shell.run("tutti run -n 3 " + Probe.ARGUMENTS + " fail");

    assertThat(result.status()).isEqualTo(7);
    assertThat(result.err())
        .matches("my peer is gone\ntutti: rank 1 \\(pid \\d+\\) failed with status 7\n");
    assertThat(result.lines()).hasSize(6).noneMatch(RunCommandTest::isRunning);
  }

  @Test
  void letsTheOthersGoOnAfterSoManyFailures() throws Exception {
    Result result = shell.run("tutti run -n 2 --max-failures 1 " + Probe.ARGUMENTS + " outlive");

    assertThat(result.err()).matches("tutti: rank 1 .* \\(signal 9\\); the rest go on\n");
    assertThat(result.lines()).containsExactly("still here");
    assertThat(result.status()).isZero();
  }

  /** A minus before the launcher's id stands for its whole process group. */
  @ParameterizedTest
  @CsvSource({"'-INT ', 130", "'-TERM ', 143", "'-KILL ', 137", "-KILL -- -, 137"})
  void leavesNoProcessAndNoDirectoryWhenSignalled(String signal, int status) throws Exception {
    // A build that runs in the background would hand down its immunity to SIGINT.
    assumeTrue(shell.run("setsid env --default-signal=INT true").status() == 0);
    Process launcher =
        shell.prepare("exec setsid env --default-signal=INT " + RUN_TWO + " sleep").start();
    try {
      List<String> lines = launcher.inputReader().lines().limit(2).toList();
      Path directory = Path.of(URI.create(lines.getFirst()));
      List<String> pids = launcher.descendants().map(each -> "" + each.pid()).toList();
      shell.run("kill " + signal + launcher.pid());

      assertThat(launcher.waitFor()).isEqualTo(status);
      for (int tries = 0; tries < 3000 && pids.stream().anyMatch(pid -> isRunning(pid)); tries++) {
        Thread.sleep(10);
      }
      assertThat(pids).hasSizeGreaterThanOrEqualTo(4).noneMatch(RunCommandTest::isRunning);
      assertThat(directory).doesNotExist();
    } finally {
      launcher.destroy();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "-n 0 Main, at least 1",
    "-n two Main, is not an int",
    "-n 2 --replace Main, needs --max-failures",
    "-n 2 --max-failures -1 Main, 0 or more",
    "Main, Missing required option",
    "-n 2 -Xmx1g, no program to run",
    "-n 2 -jar absent.jar, cannot read absent.jar"
  })
  void explainsAMistakeInOneLine(String arguments, String explanation) throws Exception {
    Result result = shell.run("tutti run " + arguments);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).startsWith("tutti run: ").contains(explanation).hasLineCount(1);
  }

  private List<Integer> cpusOfRanks(String launch) throws Exception {
    String job = launch + " " + Probe.ARGUMENTS + " status";
    Result result = shell.run(job + " | grep Cpus_allowed_list | cut -f 2");
    return result.out().lines().flatMapToInt(line -> Ranges.parse(line).stream()).boxed().toList();
  }

  /** Unlike {@link ProcessHandle#isAlive}, this counts a zombie as dead. */
  private static boolean isRunning(String pid) {
    try {
      return !Files.readString(Path.of("/proc", pid, "stat")).contains(") Z ");
    } catch (IOException _) {
      return false;
    }
  }
}
