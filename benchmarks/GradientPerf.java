import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.training.DataParallel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Times training steps that write their gradients, with and without averaging them. */
public final class GradientPerf {
  private static final int WARM_UP_STEPS = 10;

  private final Communicator comm;
  private final DataParallel parallel;
  private final List<Span> fresh;

  private GradientPerf(Communicator comm, DataParallel parallel, List<Span> fresh) {
    this.comm = comm;
    this.parallel = parallel;
    this.fresh = fresh;
  }

  /** Takes the number of steps, and the tensors' sizes with commas. */
  public static void main(String[] args) {
    int steps = Integer.parseInt(args[0]);
    int[] sizes = Arrays.stream(args[1].split(",")).mapToInt(Integer::parseInt).toArray();
    try (Communicator comm = Tutti.connect();
        Arena arena = Arena.ofShared()) {
      IntFunction<Span> allocate =
          i -> Span.of(arena.allocate(JAVA_FLOAT, sizes[i]), DataType.FLOAT32);
      List<Span> fresh = IntStream.range(0, sizes.length).mapToObj(allocate).toList();
      DataParallel.Builder builder = DataParallel.builder(comm);
      for (int i = 0; i < sizes.length; i++) {
        builder.parameter("weight " + i, allocate.apply(i));
        for (long at = 0; at < sizes[i]; at++) {
          fresh.get(i).segment().setAtIndex(JAVA_FLOAT, at, comm.rank() + 1);
        }
      }
      try (DataParallel parallel = builder.build()) {
        GradientPerf perf = new GradientPerf(comm, parallel, fresh);
        perf.measure("views of buckets", steps, parallel::gradient);
        perf.measure("own native memory", steps, allocate);
        perf.measure("own arrays", steps, i -> Span.of(new float[sizes[i]]));
      }
    }
  }

  private void measure(String name, int steps, IntFunction<Span> memory) {
    List<Span> gradients = IntStream.range(0, fresh.size()).mapToObj(memory).toList();
    long[][] nanos = new long[2][steps];
    for (int step = -WARM_UP_STEPS; step < steps; step++) {
      nanos[0][Math.max(step, 0)] = step(gradients, false);
      nanos[1][Math.max(step, 0)] = step(gradients, true);
    }
    gradients.forEach(gradient -> check(gradient.segment()));
    for (int synced = 0; synced < 2 && comm.rank() == 0; synced++) {
      Arrays.sort(nanos[synced]);
      IO.println(name + "," + synced + "," + nanos[synced][steps / 2] / 1000);
    }
  }

  private long step(List<Span> gradients, boolean synced) {
    comm.barrier();
    long start = System.nanoTime();
    for (int i = gradients.size() - 1; i >= 0; i--) {
      gradients.get(i).segment().copyFrom(fresh.get(i).segment());
      if (synced) {
        parallel.ready(i, gradients.get(i));
      }
    }
    if (synced) {
      parallel.finish();
    }
    return comm.allReduce(System.nanoTime() - start, ReduceOp.MAX);
  }

  private void check(MemorySegment gradient) {
    for (float value : gradient.toArray(JAVA_FLOAT)) {
      if (value != (comm.size() + 1) / 2f) {
        throw new AssertionError("wrong average " + value);
      }
    }
  }
}
