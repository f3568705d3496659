package dev.tutti.cli.report;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises the programs of nccl-tests in text, since older ones do not name themselves. */
final class Programs {
  /** A name comes before those that are part of it. */
  private static final List<String> NAMES =
      List.of(
          "all_reduce",
          "all_gather",
          "reduce_scatter",
          "alltoallv",
          "alltoall",
          "broadcast",
          "sendrecv",
          "hypercube",
          "reduce",
          "gather",
          "scatter");

  private static final Pattern MENTION = Pattern.compile("(" + String.join("|", NAMES) + ")_perf");

  private Programs() {}

  /** Returns the collective whose program a line mentions, or an empty string. */
  static String namedIn(String line) {
    Matcher mention = MENTION.matcher(line);
    return line.contains("_perf") && mention.find() ? mention.group(1) : "";
  }

  /** Returns the collective in a name such as {@code AllReduce-16.log}, or an empty string. */
  static String suggestedBy(String fileName) {
    String letters = fileName.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
    return NAMES.stream()
        .filter(name -> letters.contains(name.replace("_", "")))
        .findFirst()
        .orElse("");
  }
}
