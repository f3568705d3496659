package dev.tutti.cli.trace;

import dev.tutti.cli.trace.TraceSummary.Host;
import dev.tutti.cli.trace.TraceSummary.Rank;
import dev.tutti.cli.trace.TraceSummary.Row;
import dev.tutti.os.Ranges;
import java.io.PrintWriter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;

/** Prints a summary as tables. */
final class TextSummary {
  private static final int RANKS_SHOWN = 8;

  private final TraceSummary summary;
  private final PrintWriter out;

  TextSummary(TraceSummary summary, PrintWriter out) {
    this.summary = summary;
    this.out = out;
  }

  void print(boolean perRank, boolean perHost) {
    out.printf(
        "Job %s: %s on %s, for %s from %s%n",
        summary.job(),
        Units.count(summary.size(), "rank"),
        Units.count(summary.hosts().size(), "host"),
        Units.time(summary.nanos()),
        summary.started().truncatedTo(ChronoUnit.SECONDS));
    printTally("All ranks", summary.tally());
    for (Host host : perHost ? summary.hosts() : List.<Host>of()) {
      BitSet ranks = new BitSet();
      host.ranks().forEach(ranks::set);
      printTally(
          "Host " + host.name() + ", with ranks " + Ranges.format(ranks, ", "), host.tally());
    }
    for (Rank rank : perRank ? summary.ranks() : List.<Rank>of()) {
      printTally(
          "Rank %d on %s, pid %d".formatted(rank.rank(), rank.host(), rank.pid()), rank.tally());
    }
    summary.straggler().ifPresent(straggler -> printWaiting(straggler, perRank));
    if (!summary.notes().isEmpty()) {
      out.println();
      summary.notes().forEach(out::println);
    }
  }

  private void printTally(String title, List<Row> rows) {
    List<List<String>> table = new ArrayList<>();
    table.add(List.of("Name", "Time", "Share", "Calls", "Mean", "Min", "Max", "Bytes", "Errors"));
    rows.forEach(row -> table.add(cells(row)));
    rows.stream().reduce(TextSummary::total).ifPresent(total -> table.add(cells(total, "Total")));
    printTable(title, table);
  }

  private static Row total(Row first, Row second) {
    return new Row(
        first.name(),
        first.form(),
        first.nanos() + second.nanos(),
        first.share() + second.share(),
        first.calls() + second.calls(),
        Math.min(first.minNanos(), second.minNanos()),
        Math.max(first.maxNanos(), second.maxNanos()),
        first.bytes() + second.bytes(),
        first.errors() + second.errors());
  }

  private static List<String> cells(Row row) {
    return cells(row, row.label());
  }

  private static List<String> cells(Row row, String label) {
    return List.of(
        label,
        Units.time(row.nanos()),
        Units.percent(row.share()),
        Long.toString(row.calls()),
        Units.time(row.meanNanos()),
        Units.time(row.minNanos()),
        Units.time(row.maxNanos()),
        Units.size(row.bytes()),
        Long.toString(row.errors()));
  }

  private void printWaiting(Rank straggler, boolean all) {
    List<List<String>> table = new ArrayList<>();
    table.add(
        List.of("Rank", "Host", "Last", "Delay", "Delay in GC", "Waited", "GC pauses", "GC time"));
    summary.ranks().stream()
        .sorted(Comparator.comparingLong(Rank::delayNanos).reversed())
        .limit(all ? Long.MAX_VALUE : RANKS_SHOWN)
        .forEach(rank -> table.add(cells(rank)));
    boolean cut = table.size() <= summary.ranks().size();
    printTable(cut ? "Arrivals of the ranks that delayed others most" : "Arrivals", table);
    out.printf(
        "%nStraggler: rank %d on %s arrived last at %d of %s and kept others waiting for %s, %s of the run.%n",
        straggler.rank(),
        straggler.host(),
        straggler.timesLast(),
        Units.count(summary.meetings(), "collective"),
        Units.time(straggler.delayNanos()),
        Units.percent((double) straggler.delayNanos() / Math.max(1, summary.nanos())));
    out.printf(
        "Its GC pauses were %s of that, or %s.%n",
        Units.time(straggler.delayInGcNanos()),
        Units.percent((double) straggler.delayInGcNanos() / Math.max(1, straggler.delayNanos())));
    if (summary.clockErrorNanos() > 0) {
      out.printf(
          "The clocks were aligned to within %s at the start.%n",
          Units.time(summary.clockErrorNanos()));
    }
  }

  private static List<String> cells(Rank rank) {
    return List.of(
        Integer.toString(rank.rank()),
        rank.host(),
        Long.toString(rank.timesLast()),
        Units.time(rank.delayNanos()),
        Units.time(rank.delayInGcNanos()),
        Units.time(rank.waitedNanos()),
        Long.toString(rank.gcPauses()),
        Units.time(rank.gcNanos()));
  }

  /** The first column is flush left, and the others flush right. */
  private void printTable(String title, List<List<String>> table) {
    StringJoiner format = new StringJoiner("  ", "", "%n");
    for (int column = 0; column < table.getFirst().size(); column++) {
      int width = 0;
      for (List<String> row : table) {
        width = Math.max(width, row.get(column).length());
      }
      format.add((column == 0 ? "%-" : "%") + width + "s");
    }
    out.printf("%n%s%n", title);
    table.forEach(row -> out.printf(format.toString(), row.toArray()));
  }
}
