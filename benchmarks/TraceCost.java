import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import java.util.Arrays;

/**
 * Prints the nanoseconds that short calls take, for a run with tracing and one without to be
 * compared. Each figure is the median of its batches, and a batch holds many writes to the file.
 */
public final class TraceCost {
  private static final int CALLS_A_BATCH = 50_000;
  private static final int WARM_UP_BATCHES = 20;
  private static final int BATCHES = 21;

  private TraceCost() {}

  public static void main(String[] args) {
    try (Communicator comm = Tutti.connect();
        Arena arena = Arena.ofShared()) {
      Span in = Span.of(arena.allocate(8), DataType.FLOAT32);
      Span out = Span.of(arena.allocate(8), DataType.FLOAT32);
      int next = (comm.rank() + 1) % comm.size();
      int previous = (comm.rank() + comm.size() - 1) % comm.size();
      double allReduce = nanosOf(comm, () -> comm.allReduce(in, out, ReduceOp.SUM));
      double barrier = nanosOf(comm, comm::barrier);
      double message = nanosOf(comm, () -> comm.sendReceive(in, next, out, previous));
      if (comm.rank() == 0) {
        System.out.printf(
            "tracing %s: allReduce %.0f ns, barrier %.0f ns, sendReceive %.0f ns%n",
            System.getenv("TUTTI_TRACE") == null ? "off" : "on", allReduce, barrier, message);
      }
    }
  }

  private static double nanosOf(Communicator comm, Runnable call) {
    double[] nanos = new double[WARM_UP_BATCHES + BATCHES];
    for (int batch = 0; batch < nanos.length; batch++) {
      comm.barrier();
      nanos[batch] = comm.allReduce(timeBatch(call), ReduceOp.MAX);
    }
    Arrays.sort(nanos, WARM_UP_BATCHES, nanos.length);
    return nanos[WARM_UP_BATCHES + BATCHES / 2];
  }

  private static double timeBatch(Runnable call) {
    long start = System.nanoTime();
    for (int calls = 0; calls < CALLS_A_BATCH; calls++) {
      call.run();
    }
    return (double) (System.nanoTime() - start) / CALLS_A_BATCH;
  }
}
