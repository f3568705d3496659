package dev.tutti.cli.bench;

import java.util.Locale;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Divides the job into groups that run at once, as {@code NCCL_TESTS_SPLIT} says. */
record Grouping(IntUnaryOperator colorOfRank) {
  private static final Pattern RULE =
      Pattern.compile(
          "(AND|&|OR|\\||MOD|%|DIV|/) *(?:0X(\\p{XDigit}{1,7})|0B([01]{1,31})|(\\d{1,9}))");

  static Grouping of(Map<String, String> environment) {
    String mask = environment.get("NCCL_TESTS_SPLIT_MASK");
    String text =
        mask != null ? "AND " + mask : environment.getOrDefault("NCCL_TESTS_SPLIT", "AND 0");
    Matcher rule = RULE.matcher(text.strip().toUpperCase(Locale.ROOT));
    if (!rule.matches()) {
      throw refusal(text);
    }
    int operand =
        rule.group(2) != null
            ? Integer.parseInt(rule.group(2), 16)
            : rule.group(3) != null
                ? Integer.parseInt(rule.group(3), 2)
                : Integer.parseInt(rule.group(4));
    return new Grouping(
        switch (rule.group(1)) {
          case "AND", "&" -> rank -> rank & operand;
          case "OR", "|" -> rank -> rank | operand;
          case String _ when operand == 0 -> throw refusal(text);
          case "MOD", "%" -> rank -> rank % operand;
          default -> rank -> rank / operand;
        });
  }

  private static IllegalArgumentException refusal(String rule) {
    return new IllegalArgumentException(
        "cannot split by '%s'; NCCL_TESTS_SPLIT takes AND, OR, MOD or DIV and a number, such as MOD 2"
            .formatted(rule));
  }

  int color(int rank) {
    return colorOfRank.applyAsInt(rank);
  }

  /** Returns the size of each group of a job. */
  IntStream sizes(int ranks) {
    return IntStream.range(0, ranks)
        .boxed()
        .collect(Collectors.groupingBy(this::color, Collectors.counting()))
        .values()
        .stream()
        .mapToInt(Long::intValue);
  }
}
