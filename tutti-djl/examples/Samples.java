import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Rows of features, each with the number of its class. */
record Samples(float[][] features, long[] labels, int classes) {
  private static final int HELD_OUT_ONE_IN = 5;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");

  private record Row(long line, List<String> cells) {}

  int width() {
    return features[0].length;
  }

  /** Returns points on three spirals, which no straight line separates. */
  static Samples generate(long seed) {
    Random random = new Random(seed);
    long[] labels = random.longs(1500, 0, 3).toArray();
    float[][] points = new float[labels.length][];
    for (int i = 0; i < points.length; i++) {
      double radius = random.nextDouble(0.1, 1);
      double angle = 2 * Math.PI * labels[i] / 3 + 5 * radius + 0.2 * random.nextGaussian();
      points[i] =
          new float[] {(float) (radius * Math.cos(angle)), (float) (radius * Math.sin(angle))};
    }
    return new Samples(points, labels, 3);
  }

  /** Reads rows of numbers that end in a label. A first row of names is skipped. */
  static Samples read(Path file) throws IOException {
    List<Row> rows = rows(file);
    if (!rows.isEmpty() && isHeader(rows.getFirst().cells())) {
      rows.removeFirst();
    }
    if (rows.size() < HELD_OUT_ONE_IN) {
      throw new IOException("it needs at least " + HELD_OUT_ONE_IN + " rows");
    }
    Map<String, Integer> classes = new HashMap<>();
    float[][] features = new float[rows.size()][];
    long[] labels = new long[rows.size()];
    for (int i = 0; i < labels.length; i++) {
      Row row = rows.get(i);
      features[i] = features(row, rows.getFirst());
      labels[i] = classes.computeIfAbsent(label(row), _ -> classes.size());
    }
    if (classes.size() < 2 || 2 * classes.size() > labels.length) {
      throw new IOException(
          "the last column must hold classes, but has %d values in %d rows"
              .formatted(classes.size(), labels.length));
    }
    return new Samples(features, labels, classes.size());
  }

  /** Case, Unicode's other spellings of a letter and a final full stop make no new class. */
  private static String label(Row row) {
    String label = Normalizer.normalize(row.cells().getLast(), Normalizer.Form.NFKC);
    return label.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
  }

  private static List<Row> rows(Path file) throws IOException {
    if (!Files.isReadable(file)) {
      throw new IOException("it is missing or unreadable");
    }
    String text;
    try {
      text = Files.readString(file).replace("\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new IOException("it is not UTF-8 text; save it as CSV in UTF-8", e);
    }
    String first = text.lines().filter(line -> !line.isBlank()).findFirst().orElse("");
    String separator = Stream.of("\t", ";", "|").filter(first::contains).findFirst().orElse(",");
    CSVFormat format =
        CSVFormat.DEFAULT.builder().setDelimiter(separator).setIgnoreSurroundingSpaces(true).get();
    List<Row> rows = new ArrayList<>();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      for (CSVRecord record : parser) {
        List<String> cells = new ArrayList<>(record.stream().map(String::strip).toList());
        while (!cells.isEmpty() && cells.getLast().isEmpty()) {
          cells.removeLast();
        }
        if (!cells.isEmpty()) {
          rows.add(new Row(parser.getCurrentLineNumber(), cells));
        }
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return rows;
  }

  /** Columns are named with words, or numbered from 0 as data frames do. */
  private static boolean isHeader(List<String> cells) {
    List<String> names = cells.subList(0, cells.size() - 1);
    return names.stream().noneMatch(NUMBER.asMatchPredicate())
        || (names.size() > 3
            && names.equals(IntStream.range(0, names.size()).mapToObj(String::valueOf).toList()));
  }

  private static float[] features(Row row, Row first) throws IOException {
    int columns = row.cells().size();
    if (columns < 2) {
      throw new IOException(
          "line %d has one column; separate numbers and a label with commas".formatted(row.line()));
    }
    if (columns != first.cells().size()) {
      throw new IOException(
          "line %d has %d columns, but line %d has %d"
              .formatted(row.line(), columns, first.line(), first.cells().size()));
    }
    float[] features = new float[columns - 1];
    for (int column = 0; column < features.length; column++) {
      String cell = row.cells().get(column);
      features[column] = NUMBER.matcher(cell).matches() ? Float.parseFloat(cell) : Float.NaN;
      if (!Float.isFinite(features[column])) {
        throw new IOException(
            "line %d, column %d is \"%s\", not a number such as -1234.5"
                .formatted(row.line(), column + 1, cell));
      }
    }
    return features;
  }

  /** Returns the training and the held-out samples, both scaled by the former's ranges. */
  List<Samples> splitAndScale(long seed) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, labels.length).boxed().toList());
    Collections.shuffle(order, new Random(seed));
    int cut = labels.length - labels.length / HELD_OUT_ONE_IN;
    List<Integer> training = order.subList(0, cut);
    DoubleSummaryStatistics[] columns = new DoubleSummaryStatistics[width()];
    Arrays.setAll(
        columns, at -> training.stream().mapToDouble(row -> features[row][at]).summaryStatistics());
    return List.of(select(training, columns), select(order.subList(cut, order.size()), columns));
  }

  private Samples select(List<Integer> rows, DoubleSummaryStatistics[] columns) {
    float[][] scaled = new float[rows.size()][width()];
    for (int at = 0; at < columns.length; at++) {
      double reach = (columns[at].getMax() - columns[at].getMin()) / 2;
      for (int i = 0; reach > 0 && i < scaled.length; i++) {
        scaled[i][at] = (float) ((features[rows.get(i)][at] - columns[at].getAverage()) / reach);
      }
    }
    return new Samples(scaled, rows.stream().mapToLong(row -> labels[row]).toArray(), classes);
  }

  @Override
  public String toString() {
    return labels.length + " samples, " + width() + " features, " + classes + " classes";
  }
}
