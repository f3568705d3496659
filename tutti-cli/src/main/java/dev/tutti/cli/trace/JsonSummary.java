package dev.tutti.cli.trace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tutti.cli.trace.TraceSummary.Host;
import dev.tutti.cli.trace.TraceSummary.Rank;
import dev.tutti.cli.trace.TraceSummary.Row;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Optional;

/** Writes a summary as JSON. */
final class JsonSummary {
  /** Goes up when a field changes its meaning or goes away. */
  private static final int VERSION = 1;

  private final JsonGenerator json;

  private JsonSummary(JsonGenerator json) {
    this.json = json;
  }

  static void write(TraceSummary summary, Writer out) throws IOException {
    JsonGenerator json = new JsonFactory().createGenerator(out).useDefaultPrettyPrinter();
    new JsonSummary(json).write(summary);
    json.writeRaw(System.lineSeparator());
    json.flush();
  }

  private void write(TraceSummary summary) throws IOException {
    json.writeStartObject();
    json.writeNumberField("format_version", VERSION);
    json.writeStringField("job", summary.job());
    json.writeStringField("started", summary.started().toString());
    json.writeNumberField("size", summary.size());
    json.writeNumberField("duration_ns", summary.nanos());
    json.writeNumberField("collectives", summary.meetings());
    json.writeNumberField("clock_error_ns", summary.clockErrorNanos());
    json.writeFieldName("straggler");
    Optional<Rank> straggler = summary.straggler();
    if (straggler.isPresent()) {
      json.writeStartObject();
      writeFields(straggler.get());
      json.writeEndObject();
    } else {
      json.writeNull();
    }
    writeTally(summary.tally());
    writeRanks(summary.ranks());
    writeHosts(summary.hosts());
    writeTexts("notes", summary.notes());
    writeTexts("damage", summary.damage());
    json.writeEndObject();
  }

  private void writeRanks(List<Rank> ranks) throws IOException {
    json.writeArrayFieldStart("ranks");
    for (Rank rank : ranks) {
      json.writeStartObject();
      writeFields(rank);
      writeTally(rank.tally());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeFields(Rank rank) throws IOException {
    json.writeNumberField("rank", rank.rank());
    json.writeStringField("host", rank.host());
    json.writeNumberField("pid", rank.pid());
    json.writeNumberField("times_last", rank.timesLast());
    json.writeNumberField("delay_ns", rank.delayNanos());
    json.writeNumberField("delay_in_gc_ns", rank.delayInGcNanos());
    json.writeNumberField("waited_ns", rank.waitedNanos());
    json.writeNumberField("gc_pauses", rank.gcPauses());
    json.writeNumberField("gc_ns", rank.gcNanos());
  }

  private void writeHosts(List<Host> hosts) throws IOException {
    json.writeArrayFieldStart("hosts");
    for (Host host : hosts) {
      json.writeStartObject();
      json.writeStringField("host", host.name());
      json.writeFieldName("ranks");
      json.writeArray(
          host.ranks().stream().mapToInt(rank -> rank).toArray(), 0, host.ranks().size());
      writeTally(host.tally());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeTally(List<Row> rows) throws IOException {
    json.writeArrayFieldStart("tally");
    for (Row row : rows) {
      json.writeStartObject();
      json.writeStringField("name", row.name());
      json.writeStringField("form", Units.word(row.form()));
      json.writeNumberField("time_ns", row.nanos());
      json.writeNumberField("share", row.share());
      json.writeNumberField("calls", row.calls());
      json.writeNumberField("mean_ns", row.meanNanos());
      json.writeNumberField("min_ns", row.minNanos());
      json.writeNumberField("max_ns", row.maxNanos());
      json.writeNumberField("bytes", row.bytes());
      json.writeNumberField("errors", row.errors());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void writeTexts(String name, List<String> texts) throws IOException {
    json.writeFieldName(name);
    json.writeArray(texts.toArray(String[]::new), 0, texts.size());
  }
}
