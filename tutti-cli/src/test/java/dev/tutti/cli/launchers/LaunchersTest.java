package dev.tutti.cli.launchers;

import static dev.tutti.cli.launchers.Jobs.RANK;
import static dev.tutti.cli.launchers.Jobs.assertMet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.FreePort;
import dev.tutti.Prerequisites;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Real jobs under the MPI launchers and torchrun, and with none. */
@EnabledOnOs(OS.LINUX)
@Tag("long")
class LaunchersTest {
  @TempDir private Path directory;
  private Shell shell;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  @BeforeEach
  void openShell() {
    shell = new Shell(directory);
  }

  @Test
  void openMpi() throws Exception {
    assertMet(shell.run(Jobs.openMpi() + " -n 3" + RANK + "meet"), 3, "open-mpi PMIX private");
  }

  @Test
  void mpich() throws Exception {
    assertMet(shell.run(Jobs.mpich() + " -n 3" + RANK + "meet"), 3, "mpich PMI_FD private");
  }

  @Test
  void mpichOnAPort() throws Exception {
    Result result = shell.run(Jobs.mpich() + " -pmi-port -n 2" + RANK + "meet");

    assertMet(result, 2, "mpich PMI_PORT private");
  }

  @Test
  void intelMpi() throws Exception {
    assertMet(shell.run(Jobs.intelMpi() + " -n 3" + RANK + "meet"), 3, "intel-mpi PMI_FD private");
  }

  @Test
  void torchrunWithARestart() throws Exception {
    Result result =
        shell.run(torchrun() + " --max-restarts 1 --nproc-per-node 3" + RANK + "restart");

    assertThat(directory.resolve("failed-once")).exists();
    assertMet(result, 3, "torchrun TORCH_STORE open");
  }

  @Test
  void torchrunNamesAnAbsentRank() throws Exception {
    assertThat(shell.run(torchrun() + " --nproc-per-node 2" + RANK + "absent").out())
        .contains("absent [1] Rank 0 waited 1000 ms at torchrun's store");
  }

  @Test
  void pmixNamesAnAbsentRank() throws Exception {
    assertThat(shell.run(Jobs.openMpi() + " -n 2" + RANK + "absent").out())
        .contains("absent [1] Rank 0 waited 1000 ms");
  }

  @Test
  void pmiGivesUpAtTheDeadline() throws Exception {
    assertThat(shell.run(Jobs.mpich() + " -n 2" + RANK + "absent").out())
        .contains("absent [] Rank 0 waited 1000 ms for all 2 ranks");
  }

  @Test
  void explainsAMissingLibpmix() throws Exception {
    Result result =
        shell.run("TUTTI_PMIX_LIBRARY=/absent " + Jobs.openMpi() + " -n 2" + RANK + "meet");

    assertThat(result.err()).contains("libpmix cannot be loaded as /absent", "TUTTI_RENDEZVOUS");
  }

  @Test
  void explainsADescriptorThatWasNotInherited() throws Exception {
    Result result = shell.run("PMI_RANK=0 PMI_SIZE=2 PMI_FD=1" + RANK + "meet");

    assertThat(result.err()).contains("PMI_FD is '1': this process did not inherit such a socket");
  }

  @Test
  void indexedJobWithMasterVariables() throws Exception {
    Result result =
        shell.run(
            """
            export WORLD_SIZE=2 MASTER_ADDR=127.0.0.1 MASTER_PORT=%d TUTTI_SECRET=only-for-this-test
            JOB_COMPLETION_INDEX=1 %2$s &
            JOB_COMPLETION_INDEX=0 %2$s && wait $!
            """
                .formatted(FreePort.pick(), RANK + "meet >>ranks")
                .concat("status=$?; cat ranks; exit $status"));

    assertMet(result, 2, "kubernetes TUTTI_STORE open");
  }

  @Test
  void tuttiRunLoadsNoOtherLaunchersCodeAndLogsItsChoice() throws Exception {
    Files.writeString(
        directory.resolve("logging"),
        """
        handlers=java.util.logging.ConsoleHandler
        java.util.logging.ConsoleHandler.level=FINE
        dev.tutti.level=FINE
        """);
    Result result =
        shell.run(
            RANK.replace("java", "run -n 2 -verbose:class -Djava.util.logging.config.file=logging")
                + "meet");

    assertThat(result.err()).contains("The launcher is tutti, with {TUTTI_RANK=1, TUTTI_SIZE=2}");
    assertThat(result.lines())
        .anyMatch(line -> line.contains(" dev.tutti.bootstrap.MeetingPlace "))
        .noneMatch(
            line -> line.matches(".* dev\\.tutti\\.\\w+\\.(Pmi|Torch|Inherited|LauncherRend).*"));
  }

  private static String torchrun() throws IOException {
    return Prerequisites.peer("torch/bin/torchrun")
        + " --no-python --master-addr 127.0.0.1 --master-port "
        + FreePort.pick();
  }
}
