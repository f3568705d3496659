package dev.tutti.cli.run;

import java.util.ArrayList;
import java.util.List;

/** The flags that a JVM which uses Tutti is started with. */
final class JvmFlags {
  /**
   * C2 would inline these into each of their callers, and compile the lot again at every branch
   * that is first taken late. Kept apart, they warm up in two thirds of the time and run no slower.
   */
  static final List<String> COMPILED_APART =
      List.of(
          "dev.tutti.engine.Arguments::bind",
          "dev.tutti.engine.Arithmetic::run",
          "dev.tutti.engine.Copies::read",
          "dev.tutti.engine.Copies::write",
          "dev.tutti.engine.Engine::drive",
          "dev.tutti.engine.Engine::rest",
          "dev.tutti.engine.Engine::step",
          "dev.tutti.engine.Execution::advance",
          "dev.tutti.engine.Execution::plan",
          "dev.tutti.engine.Execution::run",
          "dev.tutti.engine.Ledger::borrow",
          "dev.tutti.engine.Ledger::lend",
          "dev.tutti.engine.Ledger::settle",
          "dev.tutti.engine.ShortCalls::perform",
          "dev.tutti.os.BulkCopy::copy",
          "dev.tutti.transport.remote.Link::drive",
          "dev.tutti.transport.remote.Link::flush");

  /**
   * Until C2 has a kernel, its vectors are boxed, and the code that boxes them gets compiled first.
   * Hurrying it took the early calls of seven ranks on two cores from 10 ms to 0.2 ms.
   */
  private static final String KERNELS_EARLY =
      "-XX:CompileCommand=CompileThresholdScaling,dev.tutti.kernel.Vector*::*,0.02";

  private JvmFlags() {}

  static List<String> all() {
    List<String> flags =
        new ArrayList<>(
            List.of("--add-modules", "jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"));
    flags.add("-XX:CompileCommand=quiet");
    flags.add(KERNELS_EARLY);
    for (String method : COMPILED_APART) {
      flags.add("-XX:CompileCommand=dontinline,".concat(method));
    }
    return flags;
  }
}
