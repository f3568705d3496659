package dev.tutti.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.PeerFailedException;
import dev.tutti.conformance.Placement;
import dev.tutti.conformance.Ranks;
import dev.tutti.cuda.Doubles.Count;
import dev.tutti.cuda.Doubles.Fault;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that are processes, and one of them is killed. */
@Tag("long")
@ExtendWith(Audit.class)
class ProcessesTest {
  @TempDir Path directory;

  /** Its kernels find no peers, and it says when it has launched one. */
  public static final class Stuck extends Site {
    public Stuck(Communicator comm) {
      super(comm);
      Doubles.inflict(Fault.JOIN_ALONE, gpu.index());
      Thread.ofPlatform().daemon().start(Stuck::announceKernel);
    }

    private static void announceKernel() {
      while (Doubles.count(Count.KERNELS) == 0) {
        LockSupport.parkNanos(1_000_000);
      }
      IO.println("launched");
    }
  }

  private static void killLastAndGoOn(Ranks ranks, int size) throws Exception {
    int[] rest = ranks.allBut(size - 1);
    ranks.get(size - 1).kill();
    Ranks.assertBlame(ranks.answers(rest), PeerFailedException.class, size - 1);
    assertThat(ranks.ask("shrink", rest)).containsOnly(Arrays.toString(rest));
    assertThat(ranks.ask("sum", rest)).containsOnly(Integer.toString(size - 1));
    assertThat(ranks.ask("close", rest)).containsOnly("ok");
  }

  /** On a machine with three GPUs this goes through NCCL. */
  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void aKilledRankIsNamedAndTheRestGoOn(String transport) throws Exception {
    Map<String, String> settings =
        Map.of(
            Placement.VARIABLE,
            Site.class.getName(),
            Doubles.GPUS,
            "1",
            "TUTTI_TRANSPORTS",
            transport);
    try (Ranks ranks = new Ranks(3, directory, settings)) {
      ranks.connect();
      assertThat(ranks.askAll("loop")).containsOnly("3");
      killLastAndGoOn(ranks, 3);
    }
  }

  /** The survivor's next sum is on the same stream, so it ends only if the kernel was aborted. */
  @Test
  @EnabledIf("dev.tutti.cuda.Doubles#areOn")
  void aKernelThatWaitsForAKilledRankIsAborted() throws Exception {
    try (Ranks ranks = new Ranks(2, directory, Map.of(Placement.VARIABLE, Stuck.class.getName()))) {
      assertThat(ranks.askAll("connect")).containsOnly("ok");
      ranks.tell("sum", 0, 1);
      ranks.get(0).awaitLog("launched");
      killLastAndGoOn(ranks, 2);
    }
  }
}
