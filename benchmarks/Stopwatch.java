import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import java.util.function.DoubleSupplier;

/** Times short batches of a collective call. Every rank gets the same times. */
final class Stopwatch implements DoubleSupplier {
  static final long BATCH_NANOS = 1_000_000;
  static final int SETTLING_BATCHES = 4;

  private final Communicator comm;
  private final Runnable call;
  private long calls = 1;

  Stopwatch(Communicator comm, Runnable call) {
    this.comm = comm;
    this.call = call;
  }

  /** Runs a batch, and returns the microseconds of a call on the slowest rank. */
  @Override
  public double getAsDouble() {
    call.run(); // Another call's data is in the caches.
    comm.barrier();
    long start = System.nanoTime();
    for (long k = 0; k < calls; k++) {
      call.run();
    }
    double nanos = comm.allReduce((double) (System.nanoTime() - start) / calls, ReduceOp.MAX);
    calls = (long) (BATCH_NANOS / Math.max(nanos, 1)) + 1;
    return nanos / 1e3;
  }

  /** Likewise for ranks that have just woken, which the scheduler has yet to spread out. */
  double settled() {
    for (int batch = 0; batch < SETTLING_BATCHES; batch++) {
      getAsDouble();
    }
    return getAsDouble();
  }
}
