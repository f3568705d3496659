package dev.tutti.cli.trace;

import dev.tutti.cli.trace.TraceSummary.Host;
import dev.tutti.cli.trace.TraceSummary.Rank;
import dev.tutti.trace.CallName;
import dev.tutti.trace.CallRecord;
import dev.tutti.trace.Origin;
import dev.tutti.trace.Outcome;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a job's calls a few times over, and holds none of them. */
final class Analysis {
  /** What one pass over a rank's file gives. */
  private record Survey(RankFile file, Tally tally, long lastNanos) {}

  final Trace trace;
  final Clocks clocks;

  /** The time of the last record, since the job's start. */
  final long endNanos;

  private final List<Survey> surveys = new ArrayList<>();
  private final Remarks remarks = new Remarks();

  Analysis(Trace trace) throws IOException {
    this.trace = trace;
    BitSet missing = new BitSet();
    missing.set(0, trace.files.getFirst().origin.ranks());
    for (RankFile file : trace.files) {
      missing.clear(file.origin.rank());
      surveys.add(survey(file));
    }
    missing.stream()
        .forEach(rank -> remarks.add(rank, "no file here; copy each host's to one folder"));
    Survey first = surveys.getFirst();
    clocks = new Clocks(trace, first.lastNanos() - first.file().origin.nanos(), remarks);
    endNanos =
        surveys.stream()
            .mapToLong(survey -> clocks.sinceStart(survey.file(), survey.lastNanos()))
            .max()
            .orElseThrow();
  }

  private Survey survey(RankFile file) throws IOException {
    switch (file.state) {
      case OPEN -> remarks.add(file, "still running, or ended without closing");
      case STOPPED ->
          remarks.add(file, "stopped recording early, at a full disk or the size limit");
      case CLOSED -> {}
    }
    Tally tally = new Tally();
    long lastNanos = file.origin.nanos();
    long damaged = 0;
    for (Seat seat : file.seats.values()) {
      for (Cursor cursor : seat.cursors()) {
        lastNanos = Math.max(lastNanos, addAll(cursor, tally));
        damaged += cursor.damaged;
      }
    }
    if (file.damage != null) {
      trace.damage.add(file.path + " " + file.damage + ", and is read up to there");
    }
    if (damaged > 0) {
      trace.damage.add(file.path + " has " + Units.count(damaged, "damaged record") + ", left out");
    }
    return new Survey(file, tally, lastNanos);
  }

  /** Returns the time of the last record. */
  private long addAll(Cursor cursor, Tally tally) throws IOException {
    long lastNanos = Long.MIN_VALUE;
    boolean allEnded = true;
    for (CallRecord call = cursor.call; cursor.next(); ) {
      lastNanos = Math.max(lastNanos, call.endNanos);
      if (call.outcome() == Outcome.UNFINISHED) {
        if (allEnded) {
          remarks.add(cursor.seat.file, "never finished " + Arrivals.describe(cursor));
        }
        allEnded = false;
      } else if (call.name() != CallName.CLOCK_CHECK) {
        tally.add(call);
      }
    }
    return lastNanos;
  }

  TraceSummary summarize() throws IOException {
    Arrivals arrivals = new Arrivals(trace, clocks, remarks);
    List<String> notes = new ArrayList<>(trace.notes);
    remarks.appendTo(notes);
    Origin first = trace.files.getFirst().origin;
    return new TraceSummary(
        Trace.name(first.job()),
        Instant.EPOCH.plusNanos(first.epochNanos()),
        first.ranks(),
        endNanos,
        sum(surveys),
        surveys.stream().map(survey -> rankOf(survey, arrivals.of(survey.file()))).toList(),
        hosts(),
        arrivals.meetings,
        clocks.errorNanos(),
        List.copyOf(notes),
        List.copyOf(trace.damage));
  }

  private static List<TraceSummary.Row> sum(List<Survey> some) {
    Tally sum = new Tally();
    some.forEach(survey -> sum.add(survey.tally()));
    return sum.rows();
  }

  private static Rank rankOf(Survey survey, Arrivals.Account account) {
    RankFile file = survey.file();
    return new Rank(
        file.origin.rank(),
        file.origin.host(),
        file.origin.pid(),
        survey.tally().rows(),
        account.waitedNanos,
        account.timesLast,
        account.delayNanos,
        account.delayInGcNanos,
        file.pauses.count,
        file.pauses.nanos());
  }

  private List<Host> hosts() {
    Map<String, List<Survey>> byHost = new LinkedHashMap<>();
    for (Survey survey : surveys) {
      byHost.computeIfAbsent(survey.file().origin.host(), _ -> new ArrayList<>()).add(survey);
    }
    List<Host> hosts = new ArrayList<>();
    byHost.forEach(
        (name, some) ->
            hosts.add(
                new Host(
                    name,
                    some.stream().map(each -> each.file().origin.rank()).toList(),
                    sum(some))));
    return List.copyOf(hosts);
  }
}
