package dev.tutti.cli.report;

import java.util.Comparator;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Removes what terminals and NCCL add to the lines of a log. */
final class LogNoise {
  private static final Pattern COLOURS = Pattern.compile("\\e\\[[\\d;?]*[a-zA-Z]");
  private static final Pattern SPACES = Pattern.compile("\\h+");

  /** NCCL's own lines, which may begin in the middle of a row. */
  private static final Pattern NCCL_LINE =
      Pattern.compile("(?:\\[\\d{4}-[-\\d: .]+] )?(?<!\\S)(\\S+):\\d+:\\d+ \\[\\d+] .*");

  private LogNoise() {}

  /**
   * Returns a line with single spaces, one of them in front.
   *
   * @param hosts those that the log has named so far
   */
  static String strip(String line, Set<String> hosts) {
    String plain = SPACES.matcher(" " + COLOURS.matcher(line).replaceAll("")).replaceAll(" ");
    return withoutNccl(plain, hosts);
  }

  /** Keeps what was printed before NCCL's text, which runs on into the name of a host. */
  private static String withoutNccl(String line, Set<String> hosts) {
    Matcher nccl = NCCL_LINE.matcher(line);
    if (!line.contains("NCCL ") || !nccl.find()) {
      return line;
    }
    String word = nccl.group(1);
    String kept =
        hosts.stream()
            .filter(word::endsWith)
            .max(Comparator.comparingInt(String::length))
            .map(host -> word.substring(0, word.length() - host.length()))
            .orElseGet(() -> word.replaceFirst("^(-1|sum|prod|max|min|avg|none)?.*", "$1"));
    return line.substring(0, nccl.start()) + kept;
  }
}
