package dev.tutti.trace;

import dev.tutti.config.Variables;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Who is to hear of a rank's calls.
 *
 * @param folder where to record them, if anywhere
 * @param maxBytes the size at which the rank's file stops growing
 * @param jmx whether to show counters
 * @param timed whether anything wants the calls timed
 */
public record TraceSettings(
    @Nullable Path folder, long maxBytes, long slowNanos, boolean jmx, boolean timed) {

  /** System properties tell of JFR and JMX, since asking either would load its classes. */
  public static TraceSettings of(Variables variables) {
    String folder = variables.get("TUTTI_TRACE").orElse(null);
    boolean jmx =
        System.getProperty("com.sun.management.jmxremote") != null
            || System.getProperty("com.sun.management.jmxremote.port") != null;
    boolean jfr = System.getProperty("jdk.jfr.repository") != null;
    if (variables.has("TUTTI_MONITOR")) {
      jmx = variables.parse("TUTTI_MONITOR", "", Variables::onOrOff);
      jfr = jmx;
    }
    if (folder == null && !jmx && !jfr) {
      return new TraceSettings(null, 0, 0, false, false);
    }
    return new TraceSettings(
        folder == null ? null : Path.of(folder),
        (long) variables.parse("TUTTI_TRACE_MAX_MIB", "4096", Variables::wholeNumber) << 20,
        variables.parse("TUTTI_SLOW_CALL", "20ms", Variables::duration).toNanos(),
        jmx && Monitor.hasModule("java.management"),
        true);
  }

  public boolean records() {
    return folder != null;
  }
}
