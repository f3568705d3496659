package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.cli.report.Metric;
import java.util.Arrays;
import java.util.Map;

/** Times one trial, in place or out of place. All ranks of the job use theirs together. */
final class Timer {
  /** Spans are cut ahead of the timing, so their number needs a bound. */
  private static final int MAX_SLICES = 1 << 14;

  private static final int BARRIER_AFTER_CALL = 1;
  private static final int WAIT_AFTER_CALL = 2;
  private static final int BARRIER_AFTER_ROUND = 3;

  /** Whether the timed calls are started one after another, and waited for at the end. */
  final boolean queues;

  private final Options options;
  private final Communicator world;
  private final Trial trial;
  private final Buffers[] slices;
  private final CallQueue queue = new CallQueue();
  private int nextSlice;

  /** Each call takes the next slice of the buffers, as in nccl-tests. */
  Timer(Options options, Communicator world, Trial trial, Buffers buffers, boolean inPlace) {
    this.options = options;
    this.world = world;
    this.trial = trial;
    queues =
        trial.canQueue()
            && options.blocking != BARRIER_AFTER_CALL
            && options.blocking != WAIT_AFTER_CALL;
    long fitting = buffers.out().count() / Math.max(1, trial.wholeCount);
    long calls = (long) options.rounds * options.callsPerRound;
    slices = new Buffers[Math.clamp(Math.min(fitting, calls), 1, MAX_SLICES)];
    Arrays.setAll(slices, i -> trial.spans(buffers, i * trial.wholeCount, inPlace));
  }

  /** Returns the microseconds per call, combined over the ranks as {@code --average} says. */
  Timing measure() {
    // The first is the mean of all rounds, and the rest are single rounds.
    double[] micros = new double[1 + options.perRoundTiming * options.rounds];
    run(options.warmUpRounds);
    double nanosToMicrosPerCall = 1e-3 / options.callsPerRound;
    world.barrier();
    long nanos = 0;
    if (options.perRoundTiming == 0) {
      nanos = run(options.rounds);
    }
    for (int round = 1; round < micros.length; round++) {
      long roundNanos = run(1);
      micros[round] = roundNanos * nanosToMicrosPerCall;
      nanos += roundNanos;
    }
    micros[0] = nanos * nanosToMicrosPerCall / options.rounds;
    switch (options.average) {
      case 0 -> world.broadcast(micros, 0);
      case 1 -> world.allReduce(micros, ReduceOp.AVERAGE);
      case 2 -> world.allReduce(micros, ReduceOp.MIN);
      default -> world.allReduce(micros, ReduceOp.MAX);
    }
    return new Timing(
        micros[0], Arrays.stream(micros).skip(1 + options.skippedRounds).boxed().toList());
  }

  /** Returns the microseconds that the slowest rank takes for the next call. */
  double measureOneCall() {
    world.barrier();
    return world.allReduce(timeCall(), ReduceOp.MAX) / 1e3;
  }

  /** Makes the timed calls again, since reading the clock for each would slow the mean. */
  Map<Metric, Double> measurePercentiles() {
    Percentiles percentiles = new Percentiles();
    world.barrier();
    for (long left = (long) options.rounds * options.callsPerRound; left > 0; left--) {
      percentiles.record(timeCall());
      if (options.blocking == BARRIER_AFTER_CALL || options.blocking == BARRIER_AFTER_ROUND) {
        world.barrier();
      }
    }
    return percentiles.combine(world);
  }

  private long timeCall() {
    long start = System.nanoTime();
    trial.call(takeSlice());
    return System.nanoTime() - start;
  }

  private void call() {
    if (queues) {
      queue.add(trial.start(takeSlice()));
    } else {
      trial.call(takeSlice());
    }
  }

  private Buffers takeSlice() {
    Buffers slice = slices[nextSlice];
    nextSlice = nextSlice + 1 == slices.length ? 0 : nextSlice + 1;
    return slice;
  }

  /** Returns the nanoseconds that this rank took for some rounds. */
  long run(int rounds) {
    long start = System.nanoTime();
    for (int round = 0; round < rounds; round++) {
      start += round();
    }
    long allStarted = System.nanoTime();
    if (!queues) {
      return allStarted - start;
    }
    queue.awaitAll();
    return (options.cpuTime == 1 ? allStarted : System.nanoTime()) - start;
  }

  /**
   * Returns the nanoseconds that do not count. A method of its own is compiled by the warm-up's
   * many calls, where a loop that is entered once would start in the interpreter.
   */
  private long round() {
    for (int call = 0; call < options.callsPerRound; call++) {
      call();
      if (options.blocking == BARRIER_AFTER_CALL) {
        world.barrier();
      }
    }
    if (options.blocking != BARRIER_AFTER_ROUND) {
      return 0;
    }
    queue.awaitAll();
    long start = System.nanoTime();
    world.barrier();
    return System.nanoTime() - start;
  }
}
