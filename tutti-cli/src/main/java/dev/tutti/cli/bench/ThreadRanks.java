package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.Tutti;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** A job in which each process of another job has several ranks, as threads. */
final class ThreadRanks {
  private ThreadRanks() {}

  /** Runs a body on each of this process's ranks, which are consecutive. */
  static void run(Supplier<Tutti.Builder> job, Communicator processes, int each, Tutti.Body body) {
    if (processes.size() == 1) {
      job.get().runThreads(each, body);
      return;
    }
    Tutti.Body joinAndRun =
        threads -> {
          int rank = processes.rank() * each + threads.rank();
          Tutti.AllGather meeting = payload -> allGather(processes, threads, payload);
          try (Communicator world =
              job.get().bootstrap(rank, processes.size() * each, meeting).connect()) {
            body.run(world);
          }
        };
    job.get().runThreads(each, joinAndRun);
  }

  /** The threads take turns with the processes' communicator, and tell the others what they got. */
  private static List<byte[]> allGather(
      Communicator processes, Communicator threads, byte[] payload) {
    byte[][] all = new byte[processes.size() * threads.size()][];
    for (int turn = 0; turn < threads.size(); turn++) {
      byte[][] got = turn == threads.rank() ? processes.allGatherBytes(payload) : null;
      for (int process = 0; process < processes.size(); process++) {
        all[process * threads.size() + turn] =
            threads.broadcastBytes(got == null ? null : got[process], turn);
      }
    }
    return Arrays.asList(all);
  }
}
