import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.cuda.Gpu;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Times all-reduces on one GPU, beside the figures that nccl_perf gives it on standard input. */
public final class GpuPerf {
  private static final int BATCHES = 21;
  private static final int WARM_UP_CALLS = 300_000;

  /** Microseconds, by name and size. */
  private final Map<String, SortedMap<Integer, Double>> fromC = new HashMap<>();

  void main() {
    for (String line; (line = IO.readln()) != null; ) {
      if (line.matches("\\w+ \\d+ [\\d.]+")) {
        String[] words = line.split(" ", -1);
        fromC
            .computeIfAbsent(words[0], _ -> new TreeMap<>())
            .put(Integer.valueOf(words[1]), Double.valueOf(words[2]));
      }
    }
    Tutti.runThreads(1, this::timeNccl);
    Tutti.runThreads(2, this::timeStaged);
    Tutti.runThreads(3, this::timeStaged);
  }

  private void timeNccl(Communicator comm) {
    Gpu gpu = Gpu.at(0);
    for (int bytes : fromC.get("poll").keySet()) {
      try (Arena arena = Arena.ofConfined()) {
        Span in = gpu.allocate(DataType.FLOAT32, bytes / Float.BYTES, arena);
        Span out = gpu.allocate(DataType.FLOAT32, bytes / Float.BYTES, arena);
        if (comm.devicePath().isEmpty()) {
          micros(comm, in, out, WARM_UP_CALLS / BATCHES);
          String path = comm.devicePath().orElseThrow();
          if (!path.startsWith("NCCL")) {
            throw new IllegalStateException("the calls are " + path);
          }
          IO.println(gpu + ", " + path + ". Microseconds a call; the target is at most 1 added.");
          IO.println("   bytes  C, synchronizing  C, polling     Tutti  added to the faster");
        }
        double own = micros(comm, in, out, 1000);
        double synchronizing = fromC.get("synchronize").get(bytes);
        double polling = fromC.get("poll").get(bytes);
        IO.println(
            "%8d %17.2f %11.2f %9.2f %20.2f"
                .formatted(
                    bytes, synchronizing, polling, own, own - Math.min(synchronizing, polling)));
      }
    }
  }

  private void timeStaged(Communicator comm) {
    var upload = fromC.get("upload").firstEntry();
    int bytes = upload.getKey();
    try (Arena arena = comm.newArena()) {
      Span onHost = Span.of(arena.allocate(bytes, Float.BYTES), DataType.FLOAT32);
      Span onDevice = Gpu.at(0).allocate(DataType.FLOAT32, onHost.count(), arena);
      double host = micros(comm, onHost, onHost, 1);
      double staged = micros(comm, onDevice, onDevice, 1);
      if (comm.rank() == 0) {
        IO.println(
            "%d ranks on one GPU, %d MiB, in GB/s: copy %.2f, host %.2f, staged %.2f, which is %.0f%% of the lower; the target is 80%%."
                .formatted(
                    comm.size(),
                    bytes >> 20,
                    bytes / upload.getValue() / 1e3,
                    bytes / host / 1e3,
                    bytes / staged / 1e3,
                    100 * Math.max(host, upload.getValue()) / staged));
      }
    }
  }

  /** Returns the median of the batches' times for one call. */
  private static double micros(Communicator comm, Span in, Span out, int calls) {
    double[] times = new double[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
      comm.barrier();
      long start = System.nanoTime();
      for (int call = 0; call < calls; call++) {
        comm.allReduce(in, out, ReduceOp.SUM);
      }
      times[batch] = (System.nanoTime() - start) / 1e3 / calls;
    }
    Arrays.sort(times);
    return times[BATCHES / 2];
  }
}
