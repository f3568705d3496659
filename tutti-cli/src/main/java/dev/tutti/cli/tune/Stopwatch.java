package dev.tutti.cli.tune;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import java.util.Arrays;

/** Times a collective. All ranks call it together, and get the same figure. */
final class Stopwatch {
  private static final long BATCH_NANOS = 10_000_000;
  private static final int MIN_CALLS = 3;
  private static final int MAX_CALLS = 2_000;

  private Stopwatch() {}

  /** Returns the nanoseconds that a typical call takes. */
  static double time(Communicator comm, Runnable call) {
    call.run(); // It may connect, and build its plan.
    double estimate = timeCalls(comm, call, 1);
    return timeCalls(comm, call, Math.clamp((long) (BATCH_NANOS / estimate), MIN_CALLS, MAX_CALLS));
  }

  /**
   * Returns the median call's time on its slowest rank. Barriers keep calls from overlapping, which
   * would hide a long chain's latency.
   */
  private static double timeCalls(Communicator comm, Runnable call, int calls) {
    double[] nanos = new double[calls];
    for (int index = 0; index < calls; index++) {
      comm.barrier();
      long start = System.nanoTime();
      call.run();
      nanos[index] = (double) (System.nanoTime() - start);
    }
    comm.allReduce(nanos, ReduceOp.MAX);
    return median(nanos);
  }

  static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[(values.length - 1) / 2];
  }
}
