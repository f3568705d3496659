package dev.tutti.spark.example;

import java.util.Iterator;
import java.util.List;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** The example's arguments. They are parsed here so that it needs no jar beside Spark's. */
final class Options {
  private static final String USAGE =
      "The arguments are: [FILE] [--label COLUMN] [--l2 PENALTY] [--iterations N] [--ranks N] [--mllib]";

  @Nullable String file;
  @Nullable String label;
  @Nullable Integer ranks;
  double penalty = 0.01;
  int iterations = 500;
  boolean mllib;

  Options(String... arguments) {
    for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      switch (argument) {
        case "--label" -> label = value(argument, rest);
        case "--l2" -> penalty = NumberUtils.toDouble(value(argument, rest), -1);
        case "--iterations" -> iterations = count(argument, rest);
        case "--ranks" -> ranks = count(argument, rest);
        case "--mllib" -> mllib = true;
        default -> {
          require(file == null && !argument.startsWith("-"), "Unexpected argument " + argument);
          file = argument;
        }
      }
    }
    require(penalty >= 0 && Double.isFinite(penalty), "--l2 needs a number, 0 or more");
  }

  private static String value(String option, Iterator<String> rest) {
    require(rest.hasNext(), option + " needs a value");
    return rest.next();
  }

  private static int count(String option, Iterator<String> rest) {
    int count = NumberUtils.toInt(value(option, rest));
    require(count > 0, option + " needs a whole number, 1 or more");
    return count;
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem + ". " + USAGE);
    }
  }
}
