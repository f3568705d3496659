import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Prints what one rank of a job costs, as means over its ranks: the time and CPU time of joining,
 * then its sockets and resident memory after a short all-reduce and after a long one. Linux only.
 */
public final class Growth {
  private Growth() {}

  public static void main(String[] args) throws IOException {
    long start = System.nanoTime();
    long cpuBefore = cpuMillis();
    try (Communicator comm = Tutti.connect()) {
      double[] joining = {(System.nanoTime() - start) / 1e9, (cpuMillis() - cpuBefore) / 1e3};
      comm.allReduce(joining, ReduceOp.AVERAGE);
      String afterShort = footprint(comm);
      comm.allReduce(new float[4 << 20], ReduceOp.SUM);
      String afterLong = footprint(comm);
      if (comm.rank() == 0) {
        System.out.printf(
            "%d ranks: joined in %.2f s with %.2f s of CPU; after 16 B %s; after 16 MiB %s%n",
            comm.size(), joining[0], joining[1], afterShort, afterLong);
      }
    }
  }

  private static long cpuMillis() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }

  private static String footprint(Communicator comm) throws IOException {
    double[] used = new double[2];
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      used[0] += isSocket(descriptor.toPath()) ? 1 : 0;
    }
    used[1] =
        Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1])
            * 4096.0
            / (1 << 20);
    comm.allReduce(used, ReduceOp.AVERAGE);
    return "%.1f sockets and %.0f MiB".formatted(used[0], used[1]);
  }

  private static boolean isSocket(Path descriptor) throws IOException {
    return Files.isSymbolicLink(descriptor)
        && Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
  }
}
