package dev.tutti.spark.example;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Reads a LIBSVM or CSV file through Spark. Its classes may be whole numbers or words. */
final class DataFile {
  private static final int MAX_CLASSES = 10_000;
  private static final int LINES_LOOKED_AT = 20;
  private static final Pattern NO_DATA = Pattern.compile("[\\s,;|]*|#(\\s.*)?");
  private static final Pattern LIBSVM_START =
      Pattern.compile("\\s*[-+.\\d]+\\s+\\d+:[-+.\\deE]+(\\s|$)");

  private record Labelled(String label, Vector features) implements Serializable {}

  private DataFile() {}

  /**
   * Returns the samples at a path.
   *
   * @param labelColumn a CSV column's name, or its number from 1; null for the last
   */
  static TrainingSet read(SparkSession spark, String path, @Nullable String labelColumn) {
    Dataset<String> lines =
        spark
            .read()
            .textFile(path)
            .filter((FilterFunction<String>) line -> !NO_DATA.matcher(line).matches());
    List<String> head = lines.takeAsList(LINES_LOOKED_AT);
    if (head.size() < 2) {
      throw new IllegalArgumentException(path + " needs two rows or more");
    } else if (head.getFirst().contains("\0")) {
      throw new IllegalArgumentException(path + " is binary or UTF-16; save it as UTF-8 text");
    }
    boolean libsvm = head.stream().anyMatch(line -> LIBSVM_START.matcher(line).lookingAt());
    return numberClasses(libsvm ? readLibsvm(spark, path) : readCsv(lines, head, labelColumn));
  }

  private static JavaRDD<Labelled> readLibsvm(SparkSession spark, String path) {
    return spark
        .read()
        .format("libsvm")
        .load(path)
        .javaRDD()
        .map(row -> new Labelled(className(row.get(0).toString()), row.getAs(1)));
  }

  private static JavaRDD<Labelled> readCsv(
      Dataset<String> lines, List<String> head, @Nullable String labelColumn) {
    // One that is in every line wins even beside commas, which are then decimal ones or in words.
    String separator =
        Stream.of("\t", ";", "|")
            .filter(each -> head.stream().allMatch(line -> line.contains(each)))
            .findFirst()
            .orElse(",");
    var reader = lines.sparkSession().read().option("sep", separator);
    List<List<String>> top = reader.csv(lines).takeAsList(2).stream().map(DataFile::cells).toList();
    List<String> first = top.getFirst();
    if (first.size() < 2) {
      throw new IllegalArgumentException(
          "The first row, '%s', has one column. Remove any title, and separate columns with commas, semicolons, tabs or bars"
              .formatted(first.getFirst()));
    }
    int label = labelColumn == null ? first.size() - 1 : find(labelColumn, first);
    return reader
        .option("mode", "FAILFAST")
        .option("header", isHeader(first, top.getLast(), label))
        .csv(lines)
        .javaRDD()
        .map(row -> parse(cells(row), label));
  }

  private static List<String> cells(Row row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> row.isNullAt(i) ? "" : row.getString(i).strip())
        .toList();
  }

  private static int find(String column, List<String> header) {
    int named = header.stream().map(DataFile::fold).toList().indexOf(fold(column));
    int index = NumberUtils.isDigits(column) ? NumberUtils.toInt(column) - 1 : named;
    if (index < 0 || index >= header.size()) {
      throw new IllegalArgumentException(
          "--label %s is neither a name in the first row nor a number from 1 to %d"
              .formatted(column, header.size()));
    }
    return index;
  }

  /** A header has a word above numbered classes, or nothing but words above the features. */
  private static boolean isHeader(List<String> first, List<String> second, int label) {
    return (number(first.get(label)) == null && number(second.get(label)) != null)
        || IntStream.range(0, first.size())
            .allMatch(i -> i == label || number(first.get(i)) == null);
  }

  private static Labelled parse(List<String> cells, int label) {
    List<String> features = new ArrayList<>(cells);
    String name = className(features.remove(label));
    return new Labelled(
        name, Vectors.dense(features.stream().mapToDouble(DataFile::feature).toArray()));
  }

  private static double feature(String cell) {
    BigDecimal number = number(cell);
    if (number == null) {
      throw new IllegalArgumentException(
          "The feature '%s' is not a number such as -1234.5. Mend it, or name the column of classes with --label"
              .formatted(cell));
    }
    return number.doubleValue();
  }

  /** Makes one class of 1, +1 and 1.0, and one of Cat and cat. */
  private static String className(String cell) {
    BigDecimal number = number(cell);
    if (cell.isEmpty() || (number != null && number.stripTrailingZeros().scale() > 0)) {
      throw new IllegalArgumentException(
          "The class '%s' is neither a whole number nor a word. Mend it, or name the column of classes with --label"
              .formatted(cell));
    }
    return number == null ? fold(cell) : number.stripTrailingZeros().toString();
  }

  private static String fold(String word) {
    return Normalizer.normalize(word, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
  }

  private static @Nullable BigDecimal number(String cell) {
    try {
      return new BigDecimal(cell);
    } catch (NumberFormatException _) {
      return null;
    }
  }

  private static TrainingSet numberClasses(JavaRDD<Labelled> rows) {
    List<String> names = rows.map(Labelled::label).distinct().takeOrdered(MAX_CLASSES + 1);
    if (names.size() > MAX_CLASSES) {
      throw new IllegalArgumentException(
          "The data has over %d classes. Name their column with --label".formatted(MAX_CLASSES));
    }
    Map<String, Integer> numbers = new HashMap<>();
    names.forEach(name -> numbers.put(name, numbers.size()));
    Model model = new Model(rows.first().features().size(), names.size());
    return new TrainingSet(
        rows.map(row -> sample(requireNonNull(numbers.get(row.label())), row)), model);
  }

  private static Sample sample(int label, Labelled row) {
    SparseVector sparse = row.features().toSparse();
    for (double value : sparse.values()) {
      if (!Double.isFinite(value)) {
        throw new IllegalArgumentException("A feature is " + value + ", but must be finite");
      }
    }
    return new Sample(label, sparse.indices(), sparse.values());
  }
}
