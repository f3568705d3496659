package dev.tutti.cli.trace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tutti.trace.CallName;
import dev.tutti.trace.CallRecord;
import dev.tutti.trace.Form;
import dev.tutti.trace.Outcome;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Map;

/**
 * Writes the Trace Event format. A rank is a process, with a thread for its GC pauses and one for
 * each group's blocking calls. Other calls, among them a close from another thread, may overlap
 * those, and so are asynchronous events.
 */
final class Timeline {
  private final Analysis analysis;
  private final JsonGenerator json;
  private int thread;
  private long requests;

  private Timeline(Analysis analysis, JsonGenerator json) {
    this.analysis = analysis;
    this.json = json;
  }

  static void write(Analysis analysis, OutputStream out) throws IOException {
    try (JsonGenerator json = new JsonFactory().createGenerator(out)) {
      json.writeStartObject();
      json.writeStringField("displayTimeUnit", "ns");
      json.writeArrayFieldStart("traceEvents");
      Timeline timeline = new Timeline(analysis, json);
      // Perfetto takes a thread whose id is a process's for that process's main thread.
      timeline.thread = analysis.trace.files.getFirst().origin.ranks();
      for (RankFile file : analysis.trace.files) {
        timeline.writeRank(file);
      }
      json.writeEndArray();
      json.writeEndObject();
    }
  }

  private void writeRank(RankFile file) throws IOException {
    thread++;
    writeName(file, "process_name", "rank " + file.origin.rank() + " on " + file.origin.host());
    writeName(file, "thread_name", "GC");
    for (Map.Entry<Long, Long> pause : file.pauses.endsByStart.entrySet()) {
      long start = Math.max(0, analysis.clocks.sinceStart(file, pause.getKey()));
      begin(file, "X", "GC pause", "gc", start);
      writeMicros("dur", Math.max(0, analysis.clocks.sinceStart(file, pause.getValue()) - start));
      json.writeEndObject();
    }
    for (Seat seat : file.seats.values()) {
      thread++;
      writeName(file, "thread_name", "group " + seat.groupName());
      writeCalls(seat.calls, true);
      writeCalls(seat.asides, false);
    }
  }

  /** Perfetto drops a complete event that partly overlaps another on its thread. */
  private void writeCalls(Batches calls, boolean tookTurns) throws IOException {
    for (Cursor cursor = calls.cursor(); cursor.next(); ) {
      if (cursor.call.name() != CallName.CLOCK_CHECK) {
        writeCall(cursor.seat, cursor.call, tookTurns && cursor.call.form() == Form.BLOCKING);
      }
    }
  }

  private void writeName(RankFile file, String kind, String name) throws IOException {
    begin(file, "M", kind, "__metadata", 0);
    json.writeObjectFieldStart("args");
    json.writeStringField("name", name);
    json.writeEndObject();
    json.writeEndObject();
  }

  private void writeCall(Seat seat, CallRecord call, boolean onThread) throws IOException {
    RankFile file = seat.file;
    String name = call.name().toString();
    String form = Units.word(call.form());
    long start = analysis.clocks.sinceStart(file, call.startNanos);
    long end =
        call.outcome() == Outcome.UNFINISHED
            ? analysis.endNanos
            : analysis.clocks.sinceStart(file, call.endNanos);
    if (onThread) {
      begin(file, "X", name, form, start);
      writeMicros("dur", Math.max(0, end - start));
      writeArguments(seat, call);
    } else {
      begin(file, "b", name, form, start);
      writeRequestId(++requests);
      writeArguments(seat, call);
      json.writeEndObject();
      begin(file, "e", name, form, Math.max(start, end));
      writeRequestId(requests);
    }
    json.writeEndObject();
  }

  private void writeRequestId(long id) throws IOException {
    json.writeObjectFieldStart("id2");
    json.writeStringField("local", "0x" + Long.toHexString(id));
    json.writeEndObject();
  }

  private void writeArguments(Seat seat, CallRecord call) throws IOException {
    json.writeObjectFieldStart("args");
    json.writeStringField("group", seat.groupName());
    json.writeNumberField("sequence", call.sequence);
    json.writeNumberField("bytes", call.bytes);
    if (call.peer != CallRecord.NO_PEER) {
      json.writeNumberField(call.name().isCollective() ? "root" : "peer", call.peer);
    }
    json.writeStringField("algorithm", seat.file.algorithmOf(call));
    json.writeStringField("transport", seat.file.transportsOf(call));
    json.writeStringField("outcome", Units.word(call.outcome()));
    json.writeEndObject();
  }

  private void begin(RankFile file, String phase, String name, String category, long nanos)
      throws IOException {
    json.writeStartObject();
    json.writeStringField("ph", phase);
    json.writeStringField("name", name);
    json.writeStringField("cat", category);
    // Process 0 is the kernel's idle task to Perfetto.
    json.writeNumberField("pid", file.origin.rank() + 1);
    json.writeNumberField("tid", thread);
    writeMicros("ts", nanos);
  }

  private void writeMicros(String field, long nanos) throws IOException {
    json.writeNumberField(field, BigDecimal.valueOf(nanos, 3));
  }
}
