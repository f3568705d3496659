package dev.tutti.cli.bench;

import dev.tutti.cli.bench.Row.Half;
import dev.tutti.cli.report.Metric;
import dev.tutti.cli.report.Run;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The text that nccl-tests prints, to the column, since parsers depend on it. */
final class Table implements Report {
  private static final String LEADING_COLUMNS = "%12s  %12s  %8s  %6s  %6s";
  private static final String HALF_COLUMNS = "  %7s  %6s  %6s  %6s";
  private static final String SPREAD_COLUMNS = "  %7s  %7s  %7s  %7s";

  private static final String SINGLE_CALL_COLUMN = "  %7s";

  private final Plan plan;
  private final Options options;
  private final PrintWriter out;
  private long bufferBytes;

  Table(Plan plan, PrintWriter out) {
    this.plan = plan;
    this.options = plan.options();
    this.out = out;
  }

  @Override
  public void begin(List<Member> members, long maxBytes, String devicePath) {
    bufferBytes = 2 * maxBytes;
    out.println(
        "# tutti bench, Tutti format " + Run.FORMAT_VERSION + ", after nccl-tests version 2.19.6");
    out.println("# Collective test starting: " + plan.operation().programName());
    String step =
        options.stepFactor > 1 ? options.stepFactor + "(factor)" : options.stepBytes + "(bytes)";
    out.printf(
        Locale.ROOT,
        "# nThread %d nGpus %d minBytes %d maxBytes %d step: %s warmup iters: %d iters: %d agg iters: %d validation: %d graph: 0 unalign: %d%n",
        options.threads,
        options.gpus,
        options.minBytes,
        maxBytes,
        step,
        options.warmUpRounds,
        options.rounds,
        options.callsPerRound,
        options.checks,
        options.unalign);
    out.println("#");
    out.println("# Using devices");
    for (Member member : members) {
      out.printf(
          Locale.ROOT,
          "#  Rank %2d Group %2d Pid %6d on %10s device %2d [%s] %s%s%n",
          member.rank(),
          member.group(),
          member.pid(),
          member.host(),
          member.card().index(),
          member.card().bus(),
          member.card().name(),
          plan.usesGpus() ? "" : ", " + options.memoryKind + " memory");
    }
    if (plan.usesGpus()) {
      out.println("#");
      out.println("# Device path: " + devicePath);
    }
    if (maxBytes < options.maxBytes) {
      out.println("#");
      out.println("# Reducing maxBytes to " + maxBytes + " due to memory limitation");
    }
    printHeadings();
  }

  private void printHeadings() {
    String half =
        HALF_COLUMNS.formatted(
            options.cpuTime == 1 ? "cputime" : "time", "algbw", "busbw", "#wrong");
    String units = HALF_COLUMNS.formatted("(us)", "(GB/s)", "(GB/s)", "");
    String gap = "";
    if (options.perRoundTiming == 1) {
      half += SPREAD_COLUMNS.formatted("i_min", "i_max", "i_p99", "i_cv%");
      units += SPREAD_COLUMNS.formatted("(us)", "(us)", "(us)", "(%)");
      gap = SPREAD_COLUMNS.formatted("", "", "", "");
    }
    for (Metric metric : options.percentiles ? Metric.OF_SINGLE_CALLS : List.<Metric>of()) {
      half += SINGLE_CALL_COLUMN.formatted(metric.heading);
      units += SINGLE_CALL_COLUMN.formatted("(us)");
      gap += SINGLE_CALL_COLUMN.formatted("");
    }
    String end = options.timestamps == 1 ? "  %19s".formatted("timestamp") : " ";
    out.println("#");
    out.println("#%74s%s%31s%10s".formatted("out-of-place", gap, "in-place", ""));
    out.println(
        "#"
            + LEADING_COLUMNS.formatted("size", "count", "type", "redop", "root").substring(1)
            + half
            + half
            + end);
    out.println(
        "#"
            + LEADING_COLUMNS.formatted("(B)", "(elements)", "", "", "").substring(1)
            + units
            + units
            + " ");
  }

  @Override
  public void add(Row row) throws IOException {
    Trial trial = row.trial();
    out.print(
        LEADING_COLUMNS.formatted(
            trial.bytes(), trial.count, row.typeName(), row.operatorName(), trial.root));
    print(row.outOfPlace());
    print(row.inPlace());
    if (options.timestamps == 1) {
      out.printf(Locale.ROOT, "  %tF %<tT", ZonedDateTime.now(ZoneId.systemDefault()));
    }
    out.println();
    if (out.checkError()) { // Or a sweep with no end would outlive its reader.
      throw new IOException("cannot write the table to stdout");
    }
  }

  private void print(Half half) {
    Timing timing = half.timing();
    out.print(
        HALF_COLUMNS.formatted(
            fit(timing.micros(), 7),
            fit(half.algorithmBandwidth(), 6),
            fit(half.busBandwidth(), 6),
            half.wrong().isPresent() ? half.wrong().getAsLong() : "N/A"));
    if (options.perRoundTiming == 1) {
      out.print(
          SPREAD_COLUMNS.formatted(
              fit(timing.statistics().getMin(), 7),
              fit(timing.statistics().getMax(), 7),
              fit(timing.percentile(99), 7),
              fit(timing.variationPercent(), 7)));
    }
    half.singleCalls().values().forEach(micros -> out.printf(SINGLE_CALL_COLUMN, fit(micros, 7)));
  }

  @Override
  public void end(Summary summary) {
    out.println(
        "# Out of bounds values : " + summary.wrong() + " " + verdict(summary.wrong() == 0));
    out.printf(
        Locale.ROOT,
        "# Avg bus bandwidth    : %s %s%n",
        plain(summary.busBandwidth()),
        plan.minBusBandwidth() > 0 ? verdict(summary.fastEnough()) : "");
    out.println("# First call (us)      : " + plain(summary.firstCallMicros()));
    out.println("#");
    if (options.memoryReport == 1) {
      MemoryMXBean jvm = ManagementFactory.getMemoryMXBean();
      out.printf(
          Locale.ROOT,
          "# Memory of rank 0 (B) : buffers %d JVM heap %d JVM other %d%n#%n",
          bufferBytes,
          jvm.getHeapMemoryUsage().getCommitted(),
          jvm.getNonHeapMemoryUsage().getCommitted());
    }
    out.println("# Collective test concluded: " + plan.operation().programName());
  }

  /** Returns a number with as many of two decimals as fit a width, or else with an exponent. */
  static String fit(double value, int width) {
    return Stream.of("%.2f", "%.1f", "%.0f", "%.1e")
        .map(format -> String.format(Locale.ROOT, format, value))
        .filter(text -> text.length() <= width)
        .findFirst()
        .orElseGet(() -> String.format(Locale.ROOT, "%.0e", value));
  }

  /** Six significant digits, and never an exponent, which parsers do not expect. */
  private static String plain(double value) {
    return new BigDecimal(value, new MathContext(6)).stripTrailingZeros().toPlainString();
  }

  static String verdict(boolean passed) {
    return passed ? "OK" : "FAILED";
  }
}
