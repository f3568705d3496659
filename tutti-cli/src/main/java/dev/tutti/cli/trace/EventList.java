package dev.tutti.cli.trace;

import dev.tutti.trace.CallName;
import dev.tutti.trace.CallRecord;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Prints every call and GC pause of all ranks in order of time, as tab-separated values. */
final class EventList {
  private static final String HEADER =
      "start_ns duration_ns rank name form group sequence bytes peer algorithm transport outcome";

  /** Asking whether the output has been closed flushes it. */
  private static final int LINES_A_CHECK = 4096;

  /** A run of events in order of time. */
  private interface Source {
    @Nullable Event next() throws IOException;
  }

  private record Event(long startNanos, String line, Source source) {}

  private final Clocks clocks;
  private final Queue<Event> next =
      new PriorityQueue<>(Comparator.comparingLong(Event::startNanos));

  private EventList(Clocks clocks) {
    this.clocks = clocks;
  }

  static void print(Analysis analysis, PrintWriter out) throws IOException {
    EventList events = new EventList(analysis.clocks);
    for (RankFile file : analysis.trace.files) {
      events.pull(events.new PauseSource(file));
      for (Seat seat : file.seats.values()) {
        for (Cursor cursor : seat.cursors()) {
          events.pull(events.new CallSource(cursor));
        }
      }
    }
    out.println(HEADER.replace(' ', '\t'));
    for (long lines = 1; !events.next.isEmpty(); lines++) {
      Event event = events.next.remove();
      out.println(event.line());
      events.pull(event.source());
      if (lines % LINES_A_CHECK == 0 && out.checkError()) {
        return;
      }
    }
  }

  private void pull(Source source) throws IOException {
    Event event = source.next();
    if (event != null) {
      next.add(event);
    }
  }

  private Event event(Source source, RankFile file, long reading, long nanos, Object... rest) {
    long start = clocks.sinceStart(file, reading);
    StringJoiner line =
        new StringJoiner("\t").add(start + "\t" + nanos + "\t" + file.origin.rank());
    for (Object cell : rest) {
      line.add(cell.equals("") ? "-" : cell.toString());
    }
    return new Event(start, line.toString(), source);
  }

  private final class CallSource implements Source {
    private final Cursor cursor;

    CallSource(Cursor cursor) {
      this.cursor = cursor;
    }

    @Override
    public @Nullable Event next() throws IOException {
      CallRecord call = cursor.call;
      RankFile file = cursor.seat.file;
      while (cursor.next()) {
        if (call.name() != CallName.CLOCK_CHECK) {
          return event(
              this,
              file,
              call.startNanos,
              call.nanos(),
              call.name(),
              Units.word(call.form()),
              cursor.seat.groupName(),
              call.sequence == 0 ? "" : call.sequence,
              call.bytes,
              call.peer == CallRecord.NO_PEER ? "" : call.peer,
              file.algorithmOf(call),
              file.transportsOf(call),
              Units.word(call.outcome()));
        }
      }
      return null;
    }
  }

  private final class PauseSource implements Source {
    private final RankFile file;
    private final Iterator<Map.Entry<Long, Long>> pauses;

    PauseSource(RankFile file) {
      this.file = file;
      pauses = file.pauses.endsByStart.entrySet().iterator();
    }

    @Override
    public @Nullable Event next() {
      if (!pauses.hasNext()) {
        return null;
      }
      Map.Entry<Long, Long> pause = pauses.next();
      long nanos = pause.getValue() - pause.getKey();
      return event(this, file, pause.getKey(), nanos, "gcPause", "", "", "", "", "", "", "", "");
    }
  }
}
