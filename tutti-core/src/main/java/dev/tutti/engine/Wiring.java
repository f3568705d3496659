package dev.tutti.engine;

import dev.tutti.control.CallLog;
import dev.tutti.control.Watchdog;
import dev.tutti.device.DeviceSettings;
import dev.tutti.memory.Neighbours;
import dev.tutti.schedule.Selector;
import dev.tutti.trace.Tracer;
import dev.tutti.transport.Links;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * What one rank's engine is connected to.
 *
 * @param log this rank's own
 * @param crowded whether ranks outnumber this host's cores
 * @param arena the source of the engine's own memory
 * @param tracer null unless calls are to be timed
 */
public record Wiring(
    int rank,
    int ranks,
    Links links,
    Neighbours neighbours,
    Selector selector,
    Watchdog watchdog,
    CallLog log,
    boolean crowded,
    Arena arena,
    DeviceSettings deviceSettings,
    @Nullable Tracer tracer) {
  private static final int LINE_BYTES = 64;

  MemorySegment allocate(long bytes) {
    return arena.allocate(bytes, LINE_BYTES);
  }
}
