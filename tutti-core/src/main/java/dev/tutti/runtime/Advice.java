package dev.tutti.runtime;

import dev.tutti.kernel.Kernels;
import dev.tutti.schedule.Topology;
import dev.tutti.tuning.Scope;
import dev.tutti.tuning.Tuning;
import java.util.ArrayList;
import java.util.List;

/** Says, once for a job, what would make it faster. */
final class Advice {
  private Advice() {}

  static void give(boolean nativeCalls, Tuning tuning, Topology job) {
    List<String> advice = new ArrayList<>();
    tuning.misfit(new Scope(job.ranks(), job.hosts())).ifPresent(advice::add);
    if (!Kernels.BEST.usesVectors()) {
      advice.add("Reductions are scalar: start Java with --add-modules jdk.incubator.vector.");
    }
    if (!nativeCalls) {
      advice.add(
          "Large calls are copied twice and idle ranks poll: run on Linux with --enable-native-access=ALL-UNNAMED, TUTTI_NATIVE on, and a host's ranks in one PID namespace.");
    }
    if (!advice.isEmpty()) {
      System.getLogger("dev.tutti")
          .log(System.Logger.Level.WARNING, "Tutti could be faster. " + String.join(" ", advice));
    }
  }
}
