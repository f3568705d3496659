package dev.tutti.control;

import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Puts the ranks' recent calls into words. */
record FlightRecord(Roster roster) {
  private static final int CALLS_IN_A_DUMP = 16;

  /** Returns a rank's latest calls on one line each, the oldest first. */
  String of(int rank, int most) {
    CallLog log = roster.log(rank);
    long last = log.calls();
    StringBuilder text = new StringBuilder("Recent collectives of rank " + rank + ":");
    for (long call = Math.max(1, last - most + 1); call <= last; call++) {
      text.append("\n  ").append(log.new Entry(call));
    }
    return text.append(last == 0 ? " none on record" : "").toString();
  }

  /** Asks every rank, and returns what became of each and what it called last. */
  String ofAll() {
    roster.consult(IntStream.range(0, roster.size()).toArray(), Roster.REPORT_PATIENCE_NANOS);
    StringJoiner text = new StringJoiner("\n");
    for (int rank = 0; rank < roster.size(); rank++) {
      text.add(roster.name(rank) + ": " + roster.fate(rank, true).name().toLowerCase(Locale.ROOT));
      text.add(of(rank, CALLS_IN_A_DUMP));
    }
    return text.toString();
  }
}
