package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a call until no rank's JIT compiler has anything left to do. Until then the call runs
 * slow code, and on a bound rank shares its core with the compiler. Every decision comes from
 * all-reduced values, so all ranks make the same number of calls.
 */
final class JitWarmUp {
  /** C2 takes a method after 5,000 calls, or several times that while its queue is long. */
  private static final int ROUNDS_TO_COMPILE = 30_000;

  /** A compilation shows only when it ends, and those of a new kernel are the longest. */
  private static final long NEW_CODE_QUIET_NANOS = 250_000_000;

  private static final long NEW_SIZE_QUIET_NANOS = 60_000_000;
  private static final long BATCH_NANOS = 5_000_000;

  /** Short batches also compile the loop around the calls, which a timing enters only once. */
  private static final int MAX_ROUNDS_PER_RUN = 20;

  private final Communicator world;
  private final double limitNanos;

  /** Null in a JVM that only interprets. */
  private final @Nullable CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();

  JitWarmUp(Communicator world, double limitSeconds) {
    this.world = world;
    limitNanos = limitSeconds * 1e9;
  }

  /** For a new type or operator, with a call that is small enough to be made many times. */
  void compile(Timer timer) {
    repeat(timer, ROUNDS_TO_COMPILE, NEW_CODE_QUIET_NANOS);
  }

  /** For a new size, which may take branches that the compiled code has left out. */
  void settle(Timer timer) {
    repeat(timer, 0, NEW_SIZE_QUIET_NANOS);
  }

  private void repeat(Timer timer, long minRounds, long quietNanos) {
    long done = 0;
    long quiet = 0;
    int rounds = 1;
    for (long spent = 0; spent < limitNanos && (done < minRounds || quiet < quietNanos); ) {
      long compiledBefore = compilationMillis();
      long start = System.nanoTime();
      for (int left = rounds; left > 0; left -= MAX_ROUNDS_PER_RUN) {
        world.barrier(); // As before a timing, or its first use there would disturb the call.
        timer.run(Math.min(left, MAX_ROUNDS_PER_RUN));
      }
      long[] worst = {Math.max(1, System.nanoTime() - start), compilationMillis() - compiledBefore};
      world.allReduce(worst, ReduceOp.MAX);
      long nanos = worst[0];
      spent += nanos;
      done += rounds;
      quiet = worst[1] > 0 ? 0 : quiet + nanos;
      rounds = Math.clamp(rounds * BATCH_NANOS / nanos, 1, 4 * rounds);
    }
  }

  private long compilationMillis() {
    return compiler == null ? 0 : compiler.getTotalCompilationTime();
  }
}
