package dev.tutti.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Prerequisites;
import dev.tutti.cli.Shell;
import dev.tutti.cli.Shell.Result;
import dev.tutti.ffi.CCompiler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class DoctorTest {
  @TempDir Path directory;

  @BeforeAll
  static void build() throws Exception {
    Shell.build();
  }

  private Result run(String script) throws Exception {
    return new Shell(directory).run("export HOME=$PWD; " + script);
  }

  @Test
  void aloneItDescribesThisHost() throws Exception {
    Result result = run("tutti doctor");

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out())
        .containsPattern("launcher +none")
        .containsPattern("all-reduce +correct")
        .containsPattern("vectors +\\d+ bits")
        .containsPattern("shared memory +\\d+ MiB")
        .contains("CPU quota", "pinning", "libfabric", "UCX", "CUDA driver", "NCCL");
  }

  @Test
  void itShowsEachPeersPathOnceAndNoSecret() throws Exception {
    Result result =
        run(
            "TUTTI_SECRET=hunter22 TUTTI_TLS_PASSWORD=hunter22 OTHER=hunter22 TUTTI_SIMULATED_HOSTS=2 taskset -c 0 tutti doctor --ranks 3");

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out())
        .containsOnlyOnce("Job\n")
        .containsPattern("launcher +tutti, from .*TUTTI_RANK=0")
        .containsPattern("Host .*, ranks 0,2\n")
        .containsPattern("rank 1 .* by tcp at 127.0.0.1\n")
        .containsPattern("rank 2 .* by shm\n")
        .containsPattern("WARNING: 2 ranks on .* share 1 CPUs.*\n  Cure: ")
        .endsWith("A job would run.\n");
    assertThat(result.out() + result.err()).doesNotContain("hunter22");
  }

  @Test
  void ranksPinnedToOneCpuAreCrowdedThoughOthersAreIdle() throws Exception {
    BitSet first = BitSet.valueOf(new long[] {0b0001});
    Sheet sheet = new Sheet();
    new HostCheck(sheet, "a").placement(List.of(first, BitSet.valueOf(new long[] {0b1110}), first));

    assertThat(sheet.problems()).contains("2 ranks on a share 1 CPUs");
  }

  @ParameterizedTest
  @CsvSource({"shm tcp, 2 hosts", "tcp shm, 3 hosts"})
  @Tag("long")
  void aTuningFileForAnotherJobIsAWarning(String transports, String hosts) throws Exception {
    Files.writeString(directory.resolve("t"), "format=1\ngroup=8 ranks on 2 hosts\nbarrier=tree");
    Result result =
        run(
            "TUTTI_TUNING=t TUTTI_SIMULATED_HOSTS=2 TUTTI_TRANSPORTS='%s' tutti doctor --ranks 3"
                .formatted(transports));

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out()).contains("8 ranks on 2 hosts, but this job has 3 ranks on " + hosts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "TUTTI_TRANSPORTS=carrier-pigeon tutti doctor | TUTTI_TRANSPORTS",
        "RANK=1 tutti doctor | WORLD_SIZE",
        "TUTTI_TIMEOUT=1s TUTTI_RANK=0 TUTTI_SIZE=2 TUTTI_RENDEZVOUS=file:$PWD/meet tutti doctor | 1",
        "TUTTI_TRANSPORTS=ofi TUTTI_OFI_LIBRARY=absent.so tutti doctor --ranks 2 | Install libfabric"
      })
  @Tag("long")
  void whatWouldStopAJobIsAnErrorWithACure(String command, String named) throws Exception {
    Result result = run(command);

    assertThat(result.status()).as("%s", result).isEqualTo(1);
    assertThat(result.out())
        .containsPattern("ERROR: .*" + named + ".*\n  Cure: ")
        .contains("vectors", "A job would fail.");
    assertThat(result.err()).doesNotContain("\tat ");
  }

  @Test
  @Tag("long")
  void underMpirunItNamesTheLauncherAndTheFabric() throws Exception {
    Prerequisites.file("/usr/include/rdma/fabric.h", "Debian's libfabric-dev");
    Result result =
        run(
            "TUTTI_TRANSPORTS=ofi FI_PROVIDER=tcp "
                + Prerequisites.peer("openmpi/bin/mpirun")
                + " --allow-run-as-root --oversubscribe -n 2 tutti doctor");

    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.out())
        .containsPattern("launcher +open-mpi, from .*OMPI_COMM_WORLD_SIZE=2")
        .containsPattern("rank 1 .* by ofi at 127.0.0.1, libfabric \\d.*provider tcp")
        .containsPattern("libfabric +libfabric \\d");
  }

  @Test
  void nvidiasVersionCodesAreSpelledOut() throws Exception {
    CCompiler.run(
        "int cuDriverGetVersion(int *v) { *v = 12080; return 0; } int ncclGetVersion(int *v) { *v = 22707; return 0; }",
        "-shared",
        "-fPIC",
        "-o",
        directory.resolve("libcuda.so.1").toString());

    assertThat(run("cp libcuda.so.1 libnccl.so.2; LD_LIBRARY_PATH=$PWD tutti doctor").out())
        .containsPattern("CUDA driver +12.8\n")
        .containsPattern("NCCL +2.27.7\n");
  }
}
