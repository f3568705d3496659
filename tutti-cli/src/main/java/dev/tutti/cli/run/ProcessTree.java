package dev.tutti.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A job's ranks and everything that they started.
 *
 * <p>The children of a dead rank are nobody's descendants, so on Linux they are recognised by the
 * rendezvous that they inherited. A session per rank would mark them too, but would put the ranks
 * beyond the reach of Ctrl-Z and into separate scheduler groups.
 */
final class ProcessTree {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

  private final List<ProcessHandle> ranks = new ArrayList<>();
  private final String mark;
  private final Instant launch;
  private boolean ended;

  /** Takes the time at which the launcher started. No older process is looked at. */
  ProcessTree(Rendezvous rendezvous, Instant launch) {
    this.launch = launch;
    mark = RankEnvironment.RENDEZVOUS + "=" + rendezvous.uri() + "\0";
  }

  synchronized Process start(ProcessBuilder rank) throws IOException {
    if (ended) {
      throw new IOException("the job was stopped before all its ranks had started");
    }
    Process process = rank.start();
    ranks.add(process.toHandle());
    return process;
  }

  /** Sends every process SIGTERM, and SIGKILL to those that outlast our patience. */
  synchronized void end() throws InterruptedException {
    if (ended) {
      return;
    }
    ended = true;
    List<ProcessHandle> asked = find(ranks);
    asked.forEach(ProcessHandle::destroy);
    awaitExit(asked);
    List<ProcessHandle> stubborn = find(asked);
    stubborn.forEach(ProcessHandle::destroyForcibly);
    awaitExit(stubborn);
  }

  private List<ProcessHandle> find(List<ProcessHandle> known) {
    Stream<ProcessHandle> marked =
        ProcessHandle.allProcesses()
            .filter(process -> !startOf(process).isBefore(launch))
            .filter(this::isMarked);
    return Stream.concat(known.stream(), marked)
        .distinct()
        .filter(ProcessHandle::isAlive)
        .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
        .distinct()
        .toList();
  }

  static Instant startOf(ProcessHandle process) {
    return process.info().startInstant().orElse(Instant.MIN);
  }

  private boolean isMarked(ProcessHandle process) {
    try {
      Path environment = Path.of("/proc/" + process.pid() + "/environ");
      return Files.readString(environment, ISO_8859_1).contains(mark);
    } catch (IOException _) {
      return false; // It is gone or another user's, or this is not Linux.
    }
  }

  /** Polls, because {@code onExit} takes 300 ms or more to notice any but our own children. */
  private static void awaitExit(List<ProcessHandle> processes) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
    while (processes.stream().anyMatch(ProcessHandle::isAlive)
        && System.nanoTime() - deadlineNanos < 0) {
      Thread.sleep(POLL_INTERVAL);
    }
  }
}
