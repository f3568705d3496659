package dev.tutti.cli.report;

import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** Writes results as CSV: a record for each measurement and each link. */
public final class CsvOutput implements Closeable {
  static final String IN_PLACE = "in-place";
  static final String OUT_OF_PLACE = "out-of-place";

  /** Text that a spreadsheet would run gets an apostrophe in front, as does an apostrophe. */
  static final Pattern NEEDS_GUARD = Pattern.compile("[\\t\\r\\n']|\\s*[=+\\-@]");

  private static final MathContext DIGITS = new MathContext(6);
  private static final List<String> COLUMNS =
      Stream.of(
              Stream.of("format_version", "run", "collective", "ranks", "hosts"),
              Stream.of("size_bytes", "count", "type", "redop", "root", "placement"),
              Arrays.stream(Metric.values()).map(Metric::csvColumn),
              Stream.of("from_host", "to_host"))
          .flatMap(names -> names)
          .toList();

  private final CSVPrinter printer;

  public CsvOutput(Writer out) throws IOException {
    printer = new CSVPrinter(out, CSVFormat.RFC4180);
    printer.printRecord(COLUMNS);
  }

  /** Adds a run, or more of one. */
  public void write(Run run) throws IOException {
    for (Measurement measurement : run.measurements()) {
      Map<String, Object> cells = new HashMap<>();
      cells.put("size_bytes", measurement.bytes());
      cells.put("count", measurement.count());
      cells.put("type", measurement.type());
      cells.put("redop", measurement.op());
      cells.put("root", measurement.root());
      cells.put("placement", measurement.inPlace() ? IN_PLACE : OUT_OF_PLACE);
      measurement
          .figures()
          .forEach(
              (metric, value) ->
                  cells.put(
                      metric.csvColumn(),
                      metric == Metric.WRONG ? (Object) value.longValue() : value));
      print(run, cells);
    }
    for (Link link : run.links()) {
      Map<String, Object> cells = new HashMap<>();
      cells.put("size_bytes", link.bytes());
      cells.put(Metric.TIME_US.csvColumn(), link.latencyMicros());
      cells.put(Metric.BUSBW_GB_S.csvColumn(), link.bandwidth());
      cells.put("from_host", link.from());
      cells.put("to_host", link.to());
      print(run, cells);
    }
    printer.flush();
  }

  private void print(Run run, Map<String, Object> cells) throws IOException {
    cells.put("format_version", Run.FORMAT_VERSION);
    cells.put("run", run.name());
    cells.put("collective", run.collective());
    cells.put("ranks", run.ranks() == 0 ? "" : run.ranks());
    cells.put("hosts", run.hosts() == 0 ? "" : run.hosts());
    printer.printRecord(COLUMNS.stream().map(name -> cell(cells.getOrDefault(name, ""))));
  }

  private static String cell(Object value) {
    return switch (value) {
      case String text when NEEDS_GUARD.matcher(text).lookingAt() -> "'" + text;
      case Double number -> new BigDecimal(number, DIGITS).stripTrailingZeros().toPlainString();
      default -> value.toString();
    };
  }

  @Override
  public void close() throws IOException {
    printer.close();
  }
}
