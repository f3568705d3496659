package dev.tutti.spark;

import dev.tutti.ReduceOp;
import dev.tutti.Store;
import dev.tutti.Tutti;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Puts the second that Spark's all-gather sleeps to use. A small private job loads, links and
 * compiles what an executor's first real one needs, which would otherwise be done afterwards.
 */
final class Rehearsal {
  private static final int DOUBLES = 1 << 17;
  private static final int CALLS = 20;
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private Rehearsal() {}

  static void startOnce(Map<String, String> variables) {
    if (STARTED.compareAndSet(false, true)) {
      Thread.ofPlatform()
          .daemon()
          .name("tutti-rehearsal")
          .inheritInheritableThreadLocals(false)
          .start(() -> run(variables));
    }
  }

  private static void run(Map<String, String> variables) {
    try {
      meet(variables);
      reduce(variables);
    } catch (RuntimeException e) {
      // A bad setting, say, which the real job reports.
      System.getLogger("dev.tutti").log(System.Logger.Level.DEBUG, "The rehearsal failed", e);
    }
  }

  private static void meet(Map<String, String> variables) {
    Map<String, String> anyPort = new HashMap<>(variables);
    anyPort.remove("TUTTI_PORTS"); // Those are the job's.
    try (Store host = Store.host(URI.create("tcp://localhost:0"), anyPort);
        Store guest = Store.connect(host.uri().orElseThrow(), TIMEOUT, variables)) {
      guest.set("key", new byte[1]);
    }
  }

  /** Leaves out the job's settings, so that it takes none of its ports and records no trace. */
  private static void reduce(Map<String, String> variables) {
    Tutti.Builder builder = Tutti.builder();
    variables.keySet().stream()
        .filter(name -> name.startsWith("TUTTI_"))
        .forEach(name -> builder.set(name, ""));
    builder
        .set("TUTTI_NATIVE", variables.getOrDefault("TUTTI_NATIVE", ""))
        .timeout(TIMEOUT)
        .runThreads(
            2,
            comm -> {
              double[] values = new double[DOUBLES];
              for (int i = 0; i < CALLS; i++) {
                comm.allReduce(values, ReduceOp.SUM);
              }
            });
  }
}
