package dev.tutti.cli.launchers;

import static dev.tutti.cli.launchers.Jobs.RANK;
import static dev.tutti.cli.launchers.Jobs.assertMet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Prerequisites;
import dev.tutti.cli.NetworkNamespace;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Real jobs on a Slurm of one node. Its daemons listen on every address, hence the namespace. */
@EnabledOnOs(OS.LINUX)
@Tag("long")
class SlurmTest {
  private static final String CONFIGURATION =
      """
      ClusterName=tutti
      SlurmctldHost=localhost
      SlurmUser=root
      AuthInfo=socket=$PWD/munge.socket
      ProctrackType=proctrack/linuxproc
      StateSaveLocation=$PWD/state
      SlurmdSpoolDir=$PWD/spool
      TmpFS=$PWD
      SlurmctldPidFile=$PWD/slurmctld.pid
      SlurmdPidFile=$PWD/slurmd.pid
      SlurmctldLogFile=$PWD/slurmctld.log
      SlurmdLogFile=$PWD/slurmd.log
      SlurmdParameters=config_overrides
      SchedulerParameters=batch_sched_delay=0
      NodeName=localhost CPUs=4
      PartitionName=all Nodes=ALL Default=YES
      """;

  private static final String START =
      """
      set -e
      mkdir state spool
      mungekey --create --keyfile munge.key
      munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
        --pid-file="$PWD/munge.pid" --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
      slurmctld
      slurmd -N localhost
      for _ in $(seq 300); do
        [[ $(sinfo --noheader --format=%T) == idle ]] && exit
        sleep 0.1
      done
      cat ./*.log
      exit 1
      """;

  @TempDir private static Path directory;
  private static NetworkNamespace network;

  /** Not before all, where a skip would not be counted test by test. */
  @BeforeEach
  void startSlurmOnce() throws Exception {
    if (network != null) {
      return;
    }
    Prerequisites.programs("mungekey", "munged", "slurmctld", "slurmd", "sinfo", "srun", "sbatch");
    Shell.build();
    network = new NetworkNamespace();
    // Slurm resolves no name, not even localhost, while loopback has the only address.
    network.ip("link add near type veth peer name far");
    network.ip("address add 192.0.2.1/24 dev near");
    network.ip("link set near up");
    network.ip("link set far up");
    Files.writeString(
        directory.resolve("slurm.conf"), CONFIGURATION.replace("$PWD", directory.toString()));
    Result result = run(START);
    assertThat(result.status()).as("%s", result).isZero();
  }

  @AfterAll
  static void stopSlurm() throws Exception {
    if (network != null) {
      network.close();
    }
  }

  @Test
  void pmi2() throws Exception {
    assertMet(run("srun -n 3 --mpi=pmi2" + RANK + "meet"), 3, "slurm PMI_FD private");
  }

  @Test
  void pmix() throws Exception {
    assertMet(run("srun -n 3 --mpi=pmix" + RANK + "meet"), 3, "slurm PMIX private");
  }

  @Test
  void none() throws Exception {
    assertMet(run("srun -n 3 --mpi=none" + RANK + "meet"), 3, "slurm TUTTI_STORE open");
  }

  @Test
  void plainJavaInABatchScriptIsOneRank() throws Exception {
    assertMet(sbatch(RANK + "meet"), 1, "none ALONE private");
  }

  @Test
  void mpirunInABatchScript() throws Exception {
    assertMet(sbatch(Jobs.openMpi() + " -n 2" + RANK + "meet"), 2, "open-mpi PMIX private");
  }

  /** Hydra starts its proxy with srun, so the ranks inherit the variables of a real step. */
  @Test
  void mpiexecInABatchScript() throws Exception {
    assertMet(sbatch(Jobs.mpich() + " -n 2" + RANK + "meet"), 2, "mpich PMI_FD private");
  }

  /**
   * The script reports through a pipe, because {@code sbatch --wait} polls only every few seconds.
   */
  private static Result sbatch(String script) throws Exception {
    return run(
        """
        set -e
        rm -f status
        mkfifo status
        sbatch --quiet -n 3 --output=batch.out <<'END'
        #!/bin/bash
        %s
        echo $? >status
        END
        status=$(<status)
        cat batch.out
        exit "$status"
        """
            .formatted(script));
  }

  private static Result run(String script) throws Exception {
    Files.writeString(directory.resolve("script"), script);
    return new Shell(directory)
        .run(
            "SLURM_CONF=$PWD/slurm.conf TUTTI_SECRET=only-for-this-test "
                + network.enter()
                + "bash script");
  }
}
