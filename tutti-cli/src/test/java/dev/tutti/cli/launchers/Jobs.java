package dev.tutti.cli.launchers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Prerequisites;
import dev.tutti.cli.Shell.Result;
import java.util.stream.IntStream;

/** Command lines for jobs of {@link LaunchedRank}, and what they should print. */
final class Jobs {
  /** The scene follows. */
  static final String RANK =
      " tutti java -XX:TieredStopAtLevel=1 -cp \"$CLASSES\" " + LaunchedRank.class.getName() + " ";

  private Jobs() {}

  static String openMpi() {
    return Prerequisites.peer("openmpi/bin/mpirun")
        + " --allow-run-as-root --oversubscribe --bind-to none";
  }

  static String mpich() {
    return Prerequisites.peer("mpich/bin/mpiexec") + " -localhost 127.0.0.1";
  }

  static String intelMpi() {
    return "I_MPI_PIN=0 " + Prerequisites.peer("impi/bin/mpiexec") + " -localhost 127.0.0.1";
  }

  /** Checks that a job ended well, and that its ranks met in the given way. */
  static void assertMet(Result result, int size, String way) {
    assertThat(result.status()).as("%s", result).isZero();
    assertThat(result.lines())
        .as("%s", result)
        .filteredOn(line -> line.startsWith("rank "))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, size)
                .mapToObj(
                    rank ->
                        "rank %d of %d, sum %d, %s"
                            .formatted(rank, size, size * (size + 1) / 2, way))
                .toList());
  }
}
