import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Prints what a job costs, as means over its ranks, one figure a line. Linux only. Arguments: none
 * for the cost of its ranks, or {@code mebibytes N} or {@code groups N}.
 */
public final class Growth {
  private static final int TIMED_CALLS = 3;
  private static final double MIB = 1 << 20;

  private final Communicator comm;

  private Growth(Communicator comm) {
    this.comm = comm;
  }

  public static void main(String[] args) throws IOException {
    long start = System.nanoTime();
    double cpuBefore = cpuSeconds();
    try (Communicator comm = Tutti.connect()) {
      double joining = secondsSince(start);
      double cpu = cpuSeconds() - cpuBefore;
      Growth growth = new Growth(comm);
      switch (args.length == 2 ? args[0] : "ranks") {
        case "ranks" -> growth.ranks(joining, cpu);
        case "mebibytes" -> growth.message(Long.parseLong(args[1]) << 20);
        case "groups" -> growth.groups(Integer.parseInt(args[1]));
        default -> throw new IllegalArgumentException("Arguments: [mebibytes N | groups N]");
      }
    }
  }

  private void ranks(double joining, double cpu) throws IOException {
    print("joining, s", joining);
    print("joining, s of CPU", cpu);
    print("sockets after a short all-reduce", sockets());
    print("resident MiB then", residentMebibytes());
    comm.allReduce(new float[4 << 20], ReduceOp.SUM);
    print("sockets after one of 16 MiB", sockets());
    print("resident MiB after it", residentMebibytes());
  }

  private void message(long bytes) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      Span in = Span.of(arena.allocate(bytes, 4096).fill((byte) 0x3C), DataType.FLOAT32);
      Span out = Span.of(arena.allocate(bytes, 4096).fill((byte) 0x3C), DataType.FLOAT32);
      long count = Math.min(in.count(), 1 << 20);
      for (int k = 0; k < 1000; k++) {
        comm.allReduce(in.slice(0, count), out.slice(0, count), ReduceOp.SUM);
      }
      double[] seconds = new double[TIMED_CALLS];
      Arrays.setAll(seconds, _ -> time(() -> comm.allReduce(in, out, ReduceOp.SUM)));
      print("all-reduce, s", Arrays.stream(seconds).min().orElseThrow());
      print("resident MiB beyond the buffers", residentMebibytes() - 2 * bytes / MIB);
    }
  }

  private void groups(int count) throws IOException {
    int[] everyone = IntStream.range(0, comm.size()).toArray();
    for (int k = 0; k < 20; k++) {
      comm.subgroup(everyone).close();
    }
    double residentBefore = residentMebibytes();
    int filesBefore = descriptors().length;
    List<Communicator> groups = new ArrayList<>();
    print(
        "forming them, s",
        time(() -> IntStream.range(0, count).forEach(_ -> groups.add(comm.subgroup(everyone)))));
    float[] data = new float[1024];
    print(
        "4 KiB all-reduce in each, s",
        time(() -> groups.forEach(group -> group.allReduce(data, ReduceOp.SUM))));
    print("further resident MiB", residentMebibytes() - residentBefore);
    print("further open files", descriptors().length - filesBefore);
    print("closing them, s", time(() -> groups.forEach(Communicator::close)));
  }

  private double time(Runnable work) {
    comm.barrier();
    long start = System.nanoTime();
    work.run();
    return secondsSince(start);
  }

  private void print(String figure, double own) {
    double mean = comm.allReduce(own, ReduceOp.AVERAGE);
    if (comm.rank() == 0) {
      System.out.printf(Locale.ROOT, "%s: %.4f%n", figure, mean);
    }
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  private static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  private static double residentMebibytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024.0;
  }

  private static File[] descriptors() {
    return new File("/proc/self/fd").listFiles();
  }

  private static int sockets() throws IOException {
    int sockets = 0;
    for (File descriptor : descriptors()) {
      sockets += isSocket(descriptor.toPath()) ? 1 : 0;
    }
    return sockets;
  }

  private static boolean isSocket(Path descriptor) throws IOException {
    return Files.isSymbolicLink(descriptor)
        && Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
  }
}
