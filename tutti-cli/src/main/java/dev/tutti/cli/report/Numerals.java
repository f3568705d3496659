package dev.tutti.cli.report;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads numbers as a spreadsheet writes them, with its locale's marks. */
enum Numerals {
  DECIMAL_POINT("\\.", "[,'\\h]", "point"),
  DECIMAL_COMMA(",", "[.'\\h]", "comma, as others here are");

  /** A number whose comma cannot be one between thousands. */
  private static final Pattern TELLING_COMMA =
      Pattern.compile("(0|\\d{4,}|\\d+[.\\h][\\d.\\h]+),\\d+|\\d+,(\\d{1,2}|\\d{4,}|\\d+[eE].+)");

  private final String mark;
  private final String grouping;
  private final String description;

  Numerals(String mark, String grouping, String description) {
    this.mark = mark;
    this.grouping = grouping;
    this.description = description;
  }

  /** Returns the kind that a file's cells use. */
  static Numerals of(Stream<String> cells) {
    return cells.anyMatch(TELLING_COMMA.asMatchPredicate()) ? DECIMAL_COMMA : DECIMAL_POINT;
  }

  /** A whole number has no decimals, so any mark before three digits is one between thousands. */
  static long whole(String column, String cell) {
    if (!cell.matches("-?(\\d{1,18}|[1-9]\\d{0,2}([,.'\\h]\\d{3}){1,5})([.,]00?)?")) {
      throw notA("whole number, written in full", column, cell);
    }
    return Long.parseLong(cell.replaceAll("[.,]00?$|[^-\\d]", ""));
  }

  double number(String column, String cell) {
    if (!cell.matches(
        "(\\d{0,18}|[1-9]\\d{0,2}(%s\\d{3}){1,5})(%s\\d*)?(?<=\\d)([eE][+-]?\\d{1,2})?"
            .formatted(grouping, mark))) {
      throw notA("number with a decimal " + description, column, cell);
    }
    return Double.parseDouble(cell.replaceAll(grouping, "").replace(',', '.'));
  }

  private static IllegalArgumentException notA(String kind, String column, String cell) {
    return new IllegalArgumentException(
        "%s is '%s', but must be a %s".formatted(column, cell, kind));
  }
}
