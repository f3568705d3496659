package dev.tutti.cli.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads what {@link CsvOutput} wrote, also after a spreadsheet has saved it again. */
final class CsvInput {
  /** A column's name, with the separator that the file uses. */
  private static final Pattern HEADER =
      Pattern.compile("(?i)([,;\\t|])[\" ]*size[_ ]bytes\\b|\\bsize[_ ]bytes[\" ]*([,;\\t|])");

  private final Map<List<Object>, Run> runs = new LinkedHashMap<>();
  private final String fileName;
  private final Numerals numerals;
  private List<String> columns = List.of();

  private CsvInput(String fileName, Numerals numerals) {
    this.numerals = numerals;
    this.fileName = fileName;
  }

  static boolean accepts(String text) {
    return HEADER.matcher(text).find();
  }

  static List<Run> read(String fileName, String text) throws IOException {
    Matcher header = HEADER.matcher(text);
    String separator = header.find() ? header.group(header.group(1) == null ? 2 : 1) : ",";
    CSVFormat format =
        CSVFormat.RFC4180.builder().setDelimiter(separator).setIgnoreSurroundingSpaces(true).get();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      List<CSVRecord> records = parser.getRecords();
      Numerals numerals = Numerals.of(records.stream().flatMap(CSVRecord::stream));
      return new CsvInput(fileName, numerals).read(records);
    } catch (UncheckedIOException malformed) {
      throw new IllegalArgumentException(
          "it is not valid CSV: " + malformed.getMessage(), malformed);
    }
  }

  private List<Run> read(List<CSVRecord> records) {
    for (CSVRecord record : records) {
      try {
        add(record);
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "row " + record.getRecordNumber() + ": " + e.getMessage(), e);
      }
    }
    return List.copyOf(runs.values());
  }

  private void add(CSVRecord record) {
    if (record.stream().map(CsvInput::keyword).anyMatch("size_bytes"::equals)) {
      columns = record.stream().map(CsvInput::keyword).toList();
      if (!columns.contains("format_version")) {
        throw new IllegalArgumentException(
            "it has no format_version column, so Tutti did not write it; give the benchmark's own output");
      }
      return;
    }
    // Titles, notes and empty rows have neither.
    if (text(record, "size_bytes").isEmpty() && text(record, "placement").isEmpty()) {
      return;
    }
    if (record.stream().skip(columns.size()).anyMatch(cell -> !cell.isBlank())) {
      throw new IllegalArgumentException("it has more cells than the header");
    }
    Run.requireReadable(whole(record, "format_version"));
    if (text(record, "from_host").isEmpty()) {
      runOf(record).measurements().add(measurement(record));
    } else {
      runOf(record).links().add(link(record));
    }
  }

  private Run runOf(CSVRecord record) {
    String name = text(record, "run").isEmpty() ? fileName : text(record, "run");
    String collective = keyword(text(record, "collective"));
    int ranks = text(record, "ranks").isEmpty() ? 0 : (int) whole(record, "ranks");
    int hosts = text(record, "hosts").isEmpty() ? 0 : (int) whole(record, "hosts");
    return runs.computeIfAbsent(
        List.of(name, collective, ranks, hosts),
        _ ->
            new Run(
                name, collective, ranks, hosts, new ArrayList<>(), new ArrayList<>(), List.of()));
  }

  private Measurement measurement(CSVRecord record) {
    Map<Metric, Double> figures = new EnumMap<>(Metric.class);
    Arrays.stream(Metric.values())
        .filter(metric -> !text(record, metric.csvColumn()).matches("(?i)|n/?a"))
        .forEach(metric -> figures.put(metric, number(record, metric.csvColumn())));
    String placement = keyword(text(record, "placement")).replace('_', '-');
    if (!placement.equals(CsvOutput.IN_PLACE) && !placement.equals(CsvOutput.OUT_OF_PLACE)) {
      throw new IllegalArgumentException(
          "placement is '%s', not in-place or out-of-place".formatted(placement));
    }
    return new Measurement(
        whole(record, "size_bytes"),
        whole(record, "count"),
        keyword(text(record, "type")),
        keyword(text(record, "redop")),
        (int) whole(record, "root"),
        placement.equals(CsvOutput.IN_PLACE),
        figures);
  }

  private Link link(CSVRecord record) {
    return new Link(
        text(record, "from_host"),
        text(record, "to_host"),
        whole(record, "size_bytes"),
        number(record, Metric.TIME_US.csvColumn()),
        number(record, Metric.BUSBW_GB_S.csvColumn()));
  }

  private String text(CSVRecord record, String column) {
    int index = columns.indexOf(column);
    String cell = index < 0 || index >= record.size() ? "" : record.get(index);
    boolean guarded =
        cell.startsWith("'") && CsvOutput.NEEDS_GUARD.matcher(cell.substring(1)).lookingAt();
    return guarded ? cell.substring(1) : cell.replaceAll("^\\h+|\\h+$", "");
  }

  private long whole(CSVRecord record, String column) {
    return Numerals.whole(column, text(record, column));
  }

  private double number(CSVRecord record, String column) {
    return numerals.number(column, text(record, column));
  }

  private static String keyword(String cell) {
    return cell.strip().toLowerCase(Locale.ROOT).replace(' ', '_');
  }
}
