package dev.tutti.runtime;

import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.net.Transport;
import dev.tutti.trace.CallName;
import dev.tutti.trace.Form;
import dev.tutti.trace.Monitor;
import dev.tutti.trace.TraceSettings;
import dev.tutti.trace.Tracer;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sets tracing up, and records what a group's engine does not see as calls. */
final class GroupTracing {
  /** A reader uses the quickest, and the first few run in the interpreter. */
  private static final int CLOCK_CHECKS = 16;

  private GroupTracing() {}

  /** Returns a rank's monitor, or null if nothing wants its calls timed. */
  static @Nullable Monitor monitorOf(Settings settings, int rank) {
    TraceSettings tracing = TraceSettings.of(settings.variables());
    if (!tracing.timed()) {
      return null;
    }
    String network =
        settings.transports().stream()
            .filter(transport -> transport != Transport.SHM)
            .map(transport -> transport.toString().toLowerCase(Locale.ROOT))
            .findFirst()
            .orElse("");
    return new Monitor(tracing, rank, network);
  }

  /** Makes a call that forms or ends a group. */
  static <T> T record(Group group, CallName name, Supplier<T> call) {
    Tracer tracer = group.tracer;
    if (tracer == null) {
      return call.get();
    }
    long startNanos = System.nanoTime();
    try {
      T result = call.get();
      tracer.recordAside(name, Form.BLOCKING, 0, startNanos, null);
      return result;
    } catch (RuntimeException thrown) {
      tracer.recordAside(name, Form.BLOCKING, 0, startNanos, thrown);
      throw thrown;
    }
  }

  /**
   * Records a few barriers, which no rank leaves before all have come, whatever their clocks say.
   * They are made of messages, so that the program's collectives keep their numbers.
   */
  static void checkClocks(Group world) {
    Settings settings = world.job().settings();
    if (world.tracer == null || !TraceSettings.of(settings.variables()).records()) {
      return;
    }
    try {
      checkClocks(world, world.tracer, settings.timeout().toNanos());
    } catch (TuttiException failure) {
      // The group stays failed, so the program's first call throws the same.
    }
  }

  private static void checkClocks(Group group, Tracer tracer, long timeoutNanos) {
    Span out = Span.of(new byte[1]);
    Span in = Span.of(new byte[1]);
    int ranks = group.size();
    for (int check = 1; check <= CLOCK_CHECKS && ranks > 1; check++) {
      long startNanos = System.nanoTime();
      for (int distance = 1; distance < ranks; distance *= 2) {
        int to = (group.rank + distance) % ranks;
        int from = Math.floorMod(group.rank - distance, ranks);
        group.messages.sendReceivePrivately(out, to, in, from, timeoutNanos);
      }
      tracer.recordAside(CallName.CLOCK_CHECK, Form.BLOCKING, check, startNanos, null);
    }
  }
}
