package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.control.Stall;
import org.jspecify.annotations.Nullable;

/**
 * Runs collectives in host memory on behalf of a call on device memory. They are not logged, and
 * carry that call's stamp, so any of them finds a mismatch.
 */
final class HostRounds {
  private final Execution execution;
  private final Arguments arguments;
  private boolean running;
  private long started;

  HostRounds(Engine engine) {
    execution = engine.execution;
    arguments = new Arguments(engine.wiring.rank(), engine.wiring.ranks());
  }

  /** Starts one that has no operator and no counts, with rank 0 as any root. */
  void start(Call parent, Collective collective, @Nullable Span in, @Nullable Span out) {
    start(parent, new CollectiveCalls.Spec(collective, in, out, ReduceOp.SUM, 0, null, null));
  }

  void start(Call parent, CollectiveCalls.Spec spec) {
    Call round = execution.call;
    arguments.bind(round, Purpose.ITSELF, spec);
    round.number = parent.number;
    round.stamp = parent.stamp;
    execution.start();
    running = true;
    started++;
  }

  /** Goes on with the latest round, and returns whether it has ended. */
  boolean advance() {
    if (running && execution.advance(0)) {
      execution.call.clear();
      running = false;
    }
    return !running;
  }

  boolean isRunning() {
    return running;
  }

  /** Returns a number that changes whenever a round gets on. */
  long position() {
    return (started << 40) + execution.position();
  }

  void describe(Stall stall) {
    execution.describe(stall);
  }
}
