package dev.tutti.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.config.Variables;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which launcher and which meeting place an environment leads to. Nothing here connects. */
class LaunchTest {
  /** Words that stand for the variables of a launcher. */
  private static final Map<String, String> SETS =
      Map.of(
          "sbatch",
          "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=9 SLURM_LOCALID=0 SLURM_NODEID=0",
          "srun",
          "sbatch SLURM_STEP_ID=1 SLURM_PROCID=6 SLURM_STEP_NUM_TASKS=7 SLURM_NODEID=3"
              + " SLURM_STEP_TASKS_PER_NODE=2(x3),1 SLURM_STEP_NODELIST=r[1-2]n[08-09,12],x",
          "pmi2",
          "srun PMI_RANK=6 PMI_SIZE=7 PMI_FD=5",
          "pmix",
          "PMIX_NAMESPACE=space PMIX_RANK=1",
          "mpirun",
          "pmix OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=1"
              + " OMPI_COMM_WORLD_LOCAL_SIZE=2",
          "hydra",
          "PMI_RANK=2 PMI_SIZE=4 PMI_FD=6 MPI_LOCALRANKID=0 MPI_LOCALNRANKS=2",
          "master",
          "MASTER_ADDR=head MASTER_PORT=29500",
          "torchrun",
          "master RANK=3 WORLD_SIZE=8 LOCAL_RANK=3 LOCAL_WORLD_SIZE=4 TORCHELASTIC_RUN_ID=none"
              + " TORCHELASTIC_USE_AGENT_STORE=True");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          X=1                                       | none 0/1 0/1       | ALONE
          sbatch                                    | none 0/1 0/1       | ALONE
          srun SLURM_STEP_ID=4294967290             | none 0/1 0/1       | ALONE
          srun SLURM_STEP_ID=-5                     | none 0/1 0/1       | ALONE
          mpirun TUTTI_LAUNCHER=none                | none 0/1 0/1       | ALONE
          srun                                      | slurm 6/7 0/1      | TUTTI_STORE tcp://r1n08:20449
          srun SLURM_STEP_ID=2 SLURM_NODEID=2       | slurm 6/7 0/2      | TUTTI_STORE tcp://r1n08:20450
          srun SLURM_STEP_NUM_NODES=1               | slurm 6/7 0/1      | TUTTI_STORE tcp://127.0.0.1:20449
          srun master WORLD_SIZE=9                  | slurm 6/7 0/1      | TUTTI_STORE tcp://head:29500
          srun pmix                                 | slurm 6/7 0/1      | PMIX space
          pmi2 master                               | slurm 6/7 0/1      | PMI_FD 5
          pmi2 TUTTI_RENDEZVOUS=file:///shared      | slurm 6/7 0/1      | TUTTI_STORE file:///shared
          pmi2 master TUTTI_RENDEZVOUS=env://       | slurm 6/7 0/1      | TUTTI_STORE tcp://head:29500
          srun PALS_RANKID=6 PMI_RANK=6             | slurm 6/7 0/1      | TUTTI_STORE tcp://r1n08:20449
          pmi2 mpirun RANK=0 WORLD_SIZE=2           | open-mpi 1/4 1/2   | PMIX space
          pmi2 mpirun TUTTI_LAUNCHER=Slurm          | slurm 6/7 0/1      | PMI_FD 5
          srun pmix hydra                           | mpich 2/4 0/2      | PMI_FD 6
          srun hydra I_MPI_HYDRA_UUID=a             | intel-mpi 2/4 0/2  | PMI_FD 6
          PMI_PORT=a:9 PMI_ID=1 MPI_LOCALRANKID=1   | mpich 1/? 1/?      | PMI_PORT tcp://a:9
          pmi2 mpirun torchrun                      | torchrun 3/8 3/4   | TORCH_STORE tcp://head:29500
          torchrun TUTTI_RENDEZVOUS=env://          | torchrun 3/8 3/4   | TORCH_STORE tcp://head:29500
          torchrun TORCHELASTIC_USE_AGENT_STORE=False | torchrun 3/8 3/4 | TUTTI_STORE tcp://head:29500
          torchrun TUTTI_RANK=0 TUTTI_SIZE=1        | tutti 0/1 ?/?      | ALONE
          pmi2 RANK=1 WORLD_SIZE=2 master MASTER_ADDR=::1 | env 1/2 ?/?  | TUTTI_STORE tcp://[::1]:29500
          JOB_COMPLETION_INDEX=2 WORLD_SIZE=3 master | kubernetes 2/3 ?/? | TUTTI_STORE tcp://head:29500
          JOB_COMPLETION_INDEX=2 TUTTI_SIZE=3 TUTTI_RENDEZVOUS=tcp://a:9 | kubernetes 2/3 ?/? | TUTTI_STORE tcp://a:9
          srun FLUX_TASK_RANK=1 FLUX_JOB_SIZE=2 FLUX_TASK_LOCAL_ID=1 PMI_RANK=1 PMI_FD=8 | flux 1/2 1/? | PMI_FD 8
          pmix PALS_RANKID=1 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=2 | pals 1/? 1/2 | PMIX space
          pmix JSM_NAMESPACE_RANK=1 JSM_NAMESPACE_SIZE=2 JSM_NAMESPACE_LOCAL_RANK=0 JSM_NAMESPACE_LOCAL_SIZE=1 | jsrun 1/2 0/1 | PMIX space
          hydra MV2_COMM_WORLD_RANK=2 MV2_COMM_WORLD_SIZE=4 MV2_COMM_WORLD_LOCAL_RANK=1 MV2_COMM_WORLD_LOCAL_SIZE=3 | mvapich 2/4 1/3 | PMI_FD 6
          PMI_RANK=1 PMI_SIZE=2 PMI_FD=4            | pmi 1/2 ?/?        | PMI_FD 4
          pmix                                      | pmix 1/? ?/?       | PMIX space
          """)
  void takesEverythingFromTheInnermostLauncher(String environment, String seat, String place) {
    Variables variables = variables(environment);
    Launch launch = Launch.detect(variables);

    assertThat(
            "%s %d/%s %s/%s"
                .formatted(
                    launch.launcher(),
                    launch.rank(),
                    text(launch.size()),
                    text(launch.localRank()),
                    text(launch.localSize())))
        .isEqualTo(seat);
    assertThat(MeetingPlace.choose(launch, variables)).hasToString(place);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          srun TUTTI_RANK=1                         | missing TUTTI_SIZE.
          srun TUTTI_SIZE=2                         | missing TUTTI_RANK.
          srun RANK=1                               | found {RANK=1}, missing WORLD_SIZE.
          WORLD_SIZE=2                              | missing RANK.
          srun OMPI_COMM_WORLD_SIZE=2               | missing OMPI_COMM_WORLD_RANK.
          srun TORCHELASTIC_RUN_ID=a                | missing RANK and WORLD_SIZE.
          PALS_RANKID=1                             | missing PMI_SIZE.
          JOB_COMPLETION_INDEX=1                    | missing TUTTI_SIZE or WORLD_SIZE.
          sbatch TUTTI_LAUNCHER=flux                | missing FLUX_TASK_RANK and FLUX_JOB_SIZE.
          TUTTI_LAUNCHER=lsf                        | TUTTI_LAUNCHER is 'lsf': it must be one of [tutti, torchrun,
          RANK=2 WORLD_SIZE=2                       | RANK is 2, but WORLD_SIZE is 2
          RANK=-1 WORLD_SIZE=2                      | RANK is '-1'
          RANK=0 WORLD_SIZE=1048577                 | a job has at most 1048576 ranks
          srun SLURM_NODEID=4                       | SLURM_STEP_TASKS_PER_NODE is '2(x3),1'
          pmi2 RANK=0 WORLD_SIZE=2                  | no way to meet. Set TUTTI_RENDEZVOUS
          RANK=0 WORLD_SIZE=2 MASTER_ADDR=head      | MASTER_PORT is missing
          mpirun TUTTI_RENDEZVOUS=env://            | MASTER_ADDR is missing
          torchrun MASTER_PORT=70000                | MASTER_PORT is '70000'
          torchrun MASTER_ADDR=head:1               | MASTER_ADDR is 'head:1'
          mpirun TUTTI_RENDEZVOUS=head:1            | it must be env://, tcp://HOST:PORT or file:
          pmix TUTTI_RENDEZVOUS=tcp://a:9           | knows the job's size
          torchrun TUTTI_RANK=0 TUTTI_SIZE=2        | MASTER_PORT belongs to torchrun
          """)
  void saysWhatIsWrong(String environment, String message) {
    Variables variables = variables(environment);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> MeetingPlace.choose(Launch.detect(variables), variables))
        .withMessageContaining(message);
  }

  @Test
  void keepsTheVariablesThatItUsed() {
    assertThat(Launch.detect(variables("srun torchrun")).evidence())
        .isEqualTo(
            Map.of("RANK", "3", "WORLD_SIZE", "8", "LOCAL_RANK", "3", "LOCAL_WORLD_SIZE", "4"));
  }

  private static Variables variables(String words) {
    Map<String, String> values = new HashMap<>();
    for (String word : words.split(" ", -1)) {
      String[] sides = word.split("=", 2);
      values.putAll(
          sides.length == 2 ? Map.of(sides[0], sides[1]) : variables(SETS.get(word)).values());
    }
    return new Variables(values);
  }

  private static String text(OptionalInt number) {
    return number.isPresent() ? Integer.toString(number.getAsInt()) : "?";
  }
}
