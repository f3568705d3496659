package dev.tutti.cli.trace;

import dev.tutti.trace.CallRecord;
import dev.tutti.trace.Outcome;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds who arrived last at each collective, and who was in it by then and so had to wait. */
final class Arrivals {
  /** As in {@link TraceSummary.Rank}. */
  static final class Account {
    long waitedNanos;
    long timesLast;
    long delayNanos;
    long delayInGcNanos;
  }

  long meetings;

  private final Clocks clocks;
  private final Map<RankFile, Account> accounts = new HashMap<>();

  Arrivals(Trace trace, Clocks clocks, Remarks remarks) throws IOException {
    this.clocks = clocks;
    for (List<Seat> group : trace.groups()) {
      LineUp calls = LineUp.ofCollectives(group);
      long countedUntil = Long.MIN_VALUE;
      int absent = 0;
      while (calls.next()) {
        countedUntil = Math.max(countedUntil, settle(calls.present, countedUntil));
        for (; absent < calls.ended.size(); absent++) {
          Seat seat = calls.ended.get(absent);
          if (seat.file.isComplete()) {
            remarks.add(seat.file, "never arrived at " + describe(calls.present.getFirst()));
          }
        }
      }
    }
  }

  static String describe(Cursor cursor) {
    CallRecord call = cursor.call;
    return "%s %d of group %s, %s"
        .formatted(
            call.name().isCollective() ? "call" : "message call",
            call.sequence,
            cursor.seat.groupName(),
            call.name());
  }

  Account of(RankFile file) {
    return accounts.computeIfAbsent(file, _ -> new Account());
  }

  /**
   * Accounts for one call, and returns when its last rank arrived.
   *
   * @param countedUntil the same for the call before, so that calls that overlap count a wait once
   */
  private long settle(List<Cursor> ranks, long countedUntil) {
    int last = 0;
    long lastStart = Long.MIN_VALUE;
    for (int index = 0; index < ranks.size(); index++) {
      long start = startOf(ranks.get(index));
      if (start > lastStart) {
        last = index;
        lastStart = start;
      }
    }
    long delayNanos = -1;
    for (int index = 0; index < ranks.size(); index++) {
      Cursor cursor = ranks.get(index);
      if (index != last && wasStillIn(cursor, lastStart)) {
        long waitedNanos = Math.max(0, lastStart - Math.max(startOf(cursor), countedUntil));
        of(cursor.seat.file).waitedNanos += waitedNanos;
        delayNanos = Math.max(delayNanos, waitedNanos);
      }
    }
    if (delayNanos >= 0) {
      blame(ranks.get(last), delayNanos);
    }
    return lastStart;
  }

  private void blame(Cursor last, long delayNanos) {
    meetings++;
    Account account = of(last.seat.file);
    long arrival = last.call.startNanos;
    account.timesLast++;
    account.delayNanos += delayNanos;
    account.delayInGcNanos += last.seat.file.pauses.nanosBetween(arrival - delayNanos, arrival);
  }

  private long startOf(Cursor cursor) {
    return clocks.sinceStart(cursor.seat.file, cursor.call.startNanos);
  }

  private boolean wasStillIn(Cursor cursor, long time) {
    CallRecord call = cursor.call;
    return (call.outcome() == Outcome.OK && LineUp.hearsEveryone(call))
        || clocks.sinceStart(cursor.seat.file, call.endNanos) >= time;
  }
}
