package dev.tutti.cli.trace;

import dev.tutti.trace.CallName;
import dev.tutti.trace.CallRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Steps through one group's collectives, with all its ranks' records of each side by side. */
final class LineUp {
  /** The ranks that made the current call, each at its record of it. */
  final List<Cursor> present = new ArrayList<>();

  /** The ranks whose records ended before it. */
  final List<Seat> ended = new ArrayList<>();

  private final Predicate<CallName> wanted;
  private final List<Cursor> ahead = new ArrayList<>();

  private LineUp(List<Seat> seats, Function<Seat, Batches> records, Predicate<CallName> wanted) {
    this.wanted = wanted;
    seats.forEach(seat -> present.add(records.apply(seat).cursor()));
  }

  static LineUp ofCollectives(List<Seat> seats) {
    return new LineUp(seats, seat -> seat.calls, CallName::isCollective);
  }

  static LineUp ofClockChecks(List<Seat> seats) {
    return new LineUp(seats, seat -> seat.asides, name -> name == CallName.CLOCK_CHECK);
  }

  /** Moves to the next call that any rank made, and returns whether there is one. */
  boolean next() throws IOException {
    for (Cursor cursor : present) {
      if (advance(cursor)) {
        ahead.add(cursor);
      } else {
        ended.add(cursor.seat);
      }
    }
    present.clear();
    long least = Long.MAX_VALUE;
    for (Cursor cursor : ahead) {
      least = Math.min(least, cursor.call.sequence);
    }
    long sequence = least;
    ahead.removeIf(cursor -> cursor.call.sequence == sequence && present.add(cursor));
    return !present.isEmpty();
  }

  private boolean advance(Cursor cursor) throws IOException {
    while (cursor.next()) {
      if (wanted.test(cursor.call.name())) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a call that succeeded cannot have ended before every rank had begun it. */
  static boolean hearsEveryone(CallRecord call) {
    return switch (call.name()) {
      case BARRIER, CLOCK_CHECK, SPLIT, ALL_GATHER_BYTES -> true;
      case ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, ALL_TO_ALL -> call.bytes > 0;
      default -> false;
    };
  }
}
