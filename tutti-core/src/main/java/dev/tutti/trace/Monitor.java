package dev.tutti.trace;

import dev.tutti.os.Host;
import dev.tutti.os.Place;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one rank's {@link Tracer}s share. It starts with the job's first group and ends with its
 * last, and uses JFR and JMX only where the runtime has their modules.
 */
public final class Monitor {
  final TraceSettings settings;

  private final int rank;
  private final String network;
  private final boolean hasJfr = hasModule("jdk.jfr");
  private @Nullable TraceFile file;
  private @Nullable Runnable stopWatchingPauses;
  private int groups;

  /**
   * Makes one for a rank of a job.
   *
   * @param network the name of the transport between hosts
   */
  public Monitor(TraceSettings settings, int rank, String network) {
    this.settings = settings;
    this.rank = rank;
    this.network = network;
  }

  public static boolean hasModule(String name) {
    return ModuleLayer.boot().findModule(name).isPresent();
  }

  static void warn(String message) {
    System.getLogger("dev.tutti").log(Level.WARNING, message);
  }

  /**
   * Returns the tracer of a new group, which must be closed.
   *
   * @param neighbours the members that this rank shares memory with, itself included
   */
  public synchronized Tracer open(long group, int member, int members, List<Integer> neighbours) {
    Path folder = settings.folder();
    if (groups++ == 0 && folder != null) {
      startRecording(folder, group, members);
    }
    BitSet near = new BitSet();
    neighbours.forEach(near::set);
    return new Tracer(this, group, member, members, near);
  }

  private void startRecording(Path folder, long job, int ranks) {
    try {
      String host = Host.name();
      String clock = clockName();
      long epochNanos = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
      Origin origin =
          new Origin(
              job, rank, ranks, Host.pid(), System.nanoTime(), epochNanos, host, clock, network);
      file = new TraceFile(folder, origin, settings.maxBytes());
      if (hasModule("jdk.management")) {
        stopWatchingPauses = PauseWatcher.watchAll(file, origin);
      } else if (rank == 0) {
        warn("The trace will show no GC pauses: this runtime lacks the module jdk.management.");
      }
    } catch (IOException e) {
      warn(
          "Rank %d cannot record in TUTTI_TRACE, %s, and goes on without: %s"
              .formatted(rank, folder, e));
    }
  }

  private static String clockName() throws IOException {
    Path namespace = Path.of("/proc/self/ns/time");
    String kernel = Place.ofThisProcess().kernel();
    return Files.isSymbolicLink(namespace) ? kernel + Files.readSymbolicLink(namespace) : kernel;
  }

  @Nullable CallWriter writerOf(long group, int member, int members) {
    if (file == null) {
      return null;
    }
    file.addGroup(group, member, members);
    MemorySegment buffer = file.takeBuffer();
    return buffer == null ? null : new CallWriter(file, group, buffer);
  }

  void reportSlowCall(long group, CallRecord record, @Nullable String algorithm) {
    if (hasJfr) {
      FlightEvents.slowCall(rank, group, record, algorithm);
    }
    log(group, record, "was slow");
  }

  void reportFailure(long group, CallRecord record, RuntimeException thrown) {
    if (hasJfr) {
      FlightEvents.failedCall(rank, group, record, thrown);
    }
    log(group, record, thrown);
  }

  private void log(long group, CallRecord record, Object verdict) {
    System.Logger logger = System.getLogger("dev.tutti");
    if (logger.isLoggable(Level.DEBUG)) {
      logger.log(
          Level.DEBUG,
          "Rank %d, group %016x, call %d, %s of %d bytes, after %.3f ms: %s"
              .formatted(
                  rank,
                  group,
                  record.sequence,
                  record.name(),
                  record.bytes,
                  record.nanos() / 1e6,
                  verdict));
    }
  }

  synchronized void groupClosed() {
    if (--groups > 0) {
      return;
    }
    if (stopWatchingPauses != null) {
      stopWatchingPauses.run();
    }
    if (file != null) {
      file.close();
    }
  }
}
