package dev.tutti.cli.report;

import dev.tutti.cli.trace.TraceSummary;
import dev.tutti.cli.trace.TraceSummary.Rank;
import dev.tutti.cli.trace.TraceSummary.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * What the page shows of a trace.
 *
 * @param straggler the rank that kept the others waiting longest, or -1
 */
record TraceView(
    String name,
    int size,
    int hosts,
    long nanos,
    long meetings,
    int straggler,
    List<Call> tally,
    List<Rank> ranks,
    List<String> notes,
    List<String> damage) {
  record Call(String label, Row row) {}

  static TraceView read(Path folder) throws IOException {
    TraceSummary trace = TraceSummary.read(folder);
    return new TraceView(
        folder.toString(),
        trace.size(),
        trace.hosts().size(),
        trace.nanos(),
        trace.meetings(),
        trace.straggler().map(Rank::rank).orElse(-1),
        trace.tally().stream().map(row -> new Call(row.label(), row)).toList(),
        trace.ranks(),
        trace.notes(),
        trace.damage());
  }
}
