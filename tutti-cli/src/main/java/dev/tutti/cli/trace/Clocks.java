package dev.tutti.cli.trace;

import static java.util.Objects.requireNonNull;

import dev.tutti.trace.CallRecord;
import dev.tutti.trace.Origin;
import dev.tutti.trace.Outcome;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Aligns a job's clocks with its first rank's. */
final class Clocks {
  private static final long MIN_WINDOW_NANOS = 100_000_000;
  private static final int MAX_WINDOWS = 1000;

  private final Origin reference;
  private final long windowNanos;
  private final Map<String, Clock> byName = new HashMap<>();
  private final long zeroNanos;

  /**
   * Reads the job's calls, if it has several clocks.
   *
   * @param runNanos about how long it ran
   */
  Clocks(Trace trace, long runNanos, Remarks remarks) throws IOException {
    reference = trace.files.getFirst().origin;
    windowNanos = Math.max(MIN_WINDOW_NANOS, runNanos / MAX_WINDOWS);
    for (RankFile file : trace.files) {
      byName.putIfAbsent(file.origin.clock(), new Clock(epochOf(file.origin) - epochOf(reference)));
    }
    if (byName.size() > 1) {
      for (List<Seat> group : trace.groups()) {
        observe(LineUp.ofClockChecks(group));
        observe(LineUp.ofCollectives(group));
      }
    }
    for (RankFile file : trace.files) {
      if (!isOnReference(file) && !of(file).fit()) {
        remarks.add(
            file,
            "aligned by the wall clock, for want of a call shared with rank " + reference.rank());
      }
    }
    zeroNanos =
        trace.files.stream().mapToLong(file -> of(file).align(file.origin.nanos())).min().orElse(0);
  }

  /** Returns the wall clock's time at which a rank's own clock showed 0. */
  private static long epochOf(Origin origin) {
    return origin.epochNanos() - origin.nanos();
  }

  private void observe(LineUp calls) throws IOException {
    while (calls.next()) {
      long start = Long.MIN_VALUE;
      long end = Long.MAX_VALUE;
      for (Cursor cursor : calls.present) {
        if (isOnReference(cursor.seat.file) && isEvidence(cursor.call)) {
          start = Math.max(start, cursor.call.startNanos);
          end = Math.min(end, cursor.call.endNanos);
        }
      }
      for (Cursor cursor : calls.present) {
        CallRecord call = cursor.call;
        if (end != Long.MAX_VALUE && !isOnReference(cursor.seat.file) && isEvidence(call)) {
          long window = Math.max(0, end - reference.nanos()) / windowNanos;
          of(cursor.seat.file).observe(window, call.startNanos, call.endNanos, start, end);
        }
      }
    }
  }

  private static boolean isEvidence(CallRecord call) {
    return call.outcome() == Outcome.OK && LineUp.hearsEveryone(call);
  }

  private boolean isOnReference(RankFile file) {
    return file.origin.clock().equals(reference.clock());
  }

  private Clock of(RankFile file) {
    return requireNonNull(byName.get(file.origin.clock()));
  }

  /** Returns a rank's reading as the time since the job's first rank began to record. */
  long sinceStart(RankFile file, long reading) {
    return of(file).align(reading) - zeroNanos;
  }

  long errorNanos() {
    return byName.values().stream().mapToLong(Clock::errorNanos).max().orElse(0);
  }
}
