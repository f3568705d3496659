package dev.tutti.conformance;

import dev.tutti.Tutti;
import java.time.Duration;
import java.util.function.IntFunction;

/** Tests that any way of connecting ranks must pass. {@link Conformance} lists them. */
abstract class Suite {
  /** Turns a hang into an error that names the call, and is far above any honest wait. */
  static final Duration PATIENCE = Duration.ofSeconds(40);

  private final IntFunction<Tutti.Builder> jobs;

  Suite(IntFunction<Tutti.Builder> jobs) {
    this.jobs = jobs;
  }

  final Tutti.Builder job(int ranks) {
    return jobs.apply(ranks).timeout(PATIENCE);
  }

  final void run(int ranks, Tutti.Body body) {
    job(ranks).runThreads(ranks, body);
  }
}
