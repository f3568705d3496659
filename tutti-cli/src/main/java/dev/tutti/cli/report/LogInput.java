package dev.tutti.cli.report;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables of nccl-tests and of Tutti in a job's log. Nothing is looked for at the start of
 * a line, so whatever a launcher puts there does no harm.
 */
final class LogInput {
  private static final String TYPE =
      "(u?int\\d{0,2}|u?char|half|b?float\\d{0,2}|double|b?fp?8_?e\\dm\\d)";
  private static final Pattern ROW =
      Pattern.compile(
          "(?i)(?<![\\w.,])(\\d{1,18}) (\\d{1,18}) " + TYPE + "\\b(?: ([a-z]{2,8})\\b)?(.*)");
  private static final Pattern LIKE_A_ROW =
      Pattern.compile("(?i)\\d[ ,;|\"]+" + TYPE + "[ ,;|\"].*\\d");
  private static final Pattern LINK =
      Pattern.compile(" (\\S+) -> (\\S+) (\\d{1,18}) (\\d+\\.\\d+) (\\d+\\.\\d+) ?$");
  private static final Pattern HEADINGS =
      Pattern.compile("(?i)time algbw busbw .*time algbw busbw ");
  private static final Pattern RANK =
      Pattern.compile("\\bRank (\\d+) (?:.{0,40} )?on (\\S+) device");
  private static final Pattern START =
      Pattern.compile(
          "Collective test starting|nThread \\d+ nGpus|# tutti bench.*Tutti format (\\d{1,9})");
  private static final Pattern FAILURE =
      Pattern.compile("Out of bounds values : \\S+ FAILED|Test (?:NCCL|CUDA) failure.*");

  /** No line of a table is as long, whatever its prefix, and the patterns are slow on such. */
  private static final int MAX_LINE_LENGTH = 2000;

  /** A row whose cells may be spread over several lines. */
  private record Row(
      int line, long bytes, long count, String type, String op, List<String> cells) {}

  private final String name;
  private final List<Run> runs = new ArrayList<>();
  private Draft run = new Draft();
  private int lineNumber;

  /** What is known of the run that is being read. */
  private static final class Draft {
    final Set<String> ranks = new HashSet<>();
    final Set<String> hosts = new HashSet<>();
    final List<Measurement> measurements = new ArrayList<>();
    final List<Link> links = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    String collective = "";
    boolean announced;
    boolean ended;
    @Nullable TableLayout layout;
    @Nullable Row unfinished;
  }

  /** The program that the log last mentioned, as in an echo of its command. */
  private String mentioned = "";

  private LogInput(String name) {
    this.name = name;
  }

  static List<Run> read(String name, String text) {
    LogInput log = new LogInput(name);
    text.lines().forEach(log::readLine);
    log.endRun();
    return log.runs;
  }

  private void readLine(String raw) {
    lineNumber++;
    if (raw.length() > MAX_LINE_LENGTH) {
      return;
    }
    String line = LogNoise.strip(raw, run.hosts);
    if (!readPreamble(line) && !readResult(line)) {
      readAftermath(line);
    }
  }

  private boolean readPreamble(String line) {
    Matcher start = START.matcher(line);
    Matcher rank = RANK.matcher(line);
    boolean isStart = start.find();
    boolean isRank = rank.find();
    boolean isHeadings = HEADINGS.matcher(line).find();
    if (!isStart && !isRank && !isHeadings) {
      return false;
    }
    if (!run.measurements.isEmpty() || !run.links.isEmpty() || (isStart && run.layout != null)) {
      endRun();
    }
    if (isStart) {
      run.announced = true;
      note(line);
      if (start.group(1) != null) {
        Run.requireReadable(Long.parseLong(start.group(1)));
      }
    } else if (isRank) {
      run.ranks.add(rank.group(1));
      run.hosts.add(rank.group(2));
    } else {
      run.layout = TableLayout.of(List.of(line.toLowerCase(Locale.ROOT).split(" ", -1)));
    }
    return true;
  }

  private boolean readResult(String line) {
    Matcher row = ROW.matcher(line);
    Matcher link = LINK.matcher(line);
    if (row.find()) {
      dropUnfinished();
      run.unfinished =
          new Row(
              lineNumber,
              Long.parseLong(row.group(1)),
              Long.parseLong(row.group(2)),
              row.group(3).toLowerCase(Locale.ROOT),
              row.group(4) == null ? "" : row.group(4).toLowerCase(Locale.ROOT),
              new ArrayList<>());
      extend(run.unfinished, cellsAtStart(words(row.group(5))));
    } else if (line.contains(" -> ") && link.find()) {
      run.collective = Run.PAIRWISE;
      run.links.add(
          new Link(
              link.group(1),
              link.group(2),
              Long.parseLong(link.group(3)),
              Double.parseDouble(link.group(4)),
              Double.parseDouble(link.group(5))));
    } else if (run.layout != null && !run.ended && LIKE_A_ROW.matcher(line).find()) {
      warnOf(lineNumber);
    } else {
      return false;
    }
    return true;
  }

  private void readAftermath(String line) {
    Matcher failure = FAILURE.matcher(line);
    if (failure.find()
        && run.warnings.stream().noneMatch(each -> each.startsWith("The run failed"))) {
      run.warnings.add("The run failed: " + failure.group().strip());
    }
    if (line.contains("Out of bounds values") || line.contains("Avg bus bandwidth")) {
      run.ended = true;
    } else if (line.contains("Collective test concluded")) {
      mentioned = "";
    } else if (run.unfinished != null) {
      List<String> rest = cellsAtStart(words(line).reversed()).reversed();
      if (rest.size() >= 4) { // At least a half, and so no stray number at the end of some line.
        extend(run.unfinished, rest);
      }
    } else {
      note(line);
    }
  }

  private void note(String line) {
    String program = Programs.namedIn(line);
    mentioned = program.isEmpty() ? mentioned : program;
  }

  private void extend(Row row, List<String> cells) {
    row.cells.addAll(cells);
    TableLayout layout = run.layout != null ? run.layout : TableLayout.guess(row.cells.size());
    if (row.cells.size() < layout.width()) {
      return;
    }
    run.unfinished = null;
    if (run.measurements.isEmpty()) {
      run.collective = mentioned;
    }
    try {
      if (row.cells.size() > layout.width()) {
        throw new IllegalArgumentException("it has more cells than headings");
      }
      run.measurements.addAll(List.of(half(row, layout, false), half(row, layout, true)));
    } catch (IllegalArgumentException _) {
      warnOf(row.line);
    }
  }

  private static Measurement half(Row row, TableLayout layout, boolean inPlace) {
    int root = layout.root(row.cells);
    return new Measurement(
        row.bytes, row.count, row.type, row.op, root, inPlace, layout.figures(row.cells, inPlace));
  }

  private void dropUnfinished() {
    if (run.unfinished != null) {
      warnOf(run.unfinished.line);
      run.unfinished = null;
    }
  }

  private void warnOf(int line) {
    run.warnings.add("Line " + line + " is left out: it is not a whole row of plain numbers.");
  }

  private void endRun() {
    dropUnfinished();
    if (run.announced && !run.ended && run.links.isEmpty()) {
      run.warnings.add("The run did not finish, or its log is cut short.");
    }
    runs.add(
        new Run(
            name,
            run.collective,
            run.ranks.size(),
            run.hosts.size(),
            run.measurements,
            run.links,
            run.warnings));
    run = new Draft();
  }

  private static List<String> words(String text) {
    return List.of(text.strip().split(" ", -1));
  }

  private static List<String> cellsAtStart(List<String> words) {
    return words.stream().takeWhile(TableLayout.CELL.asMatchPredicate()).toList();
  }
}
