package dev.tutti.cli.bench;

import static java.util.Objects.requireNonNull;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.cli.bench.Report.Member;
import dev.tutti.cli.bench.Report.Summary;
import dev.tutti.cli.bench.Row.Half;
import dev.tutti.cli.report.Metric;
import dev.tutti.config.Variables;
import dev.tutti.tuning.Preferences;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.LongFunction;

/** One rank's way through a plan: every type, operator, root and size. */
final class Sweep {
  /** Enough to fill a kernel's vector loop, and little enough to be called very often. */
  private static final long COMPILING_BYTES = 4096;

  private final Plan plan;
  private final Options options;
  private final Communicator world;
  private final Communicator group;
  private final List<Report> reports;
  private final Memory memory;
  private final long maxBytes;
  private final JitWarmUp warmUp;
  private final Checker checker = new Checker();
  private final DoubleSummaryStatistics busBandwidths = new DoubleSummaryStatistics();
  private final Progress progress;
  private long wrong;
  private double firstCallMicros = Double.NaN;

  private Sweep(Plan plan, Communicator world, Communicator group, List<Report> reports)
      throws IOException {
    this.plan = plan;
    this.options = plan.options();
    this.world = world;
    this.group = group;
    this.reports = reports;
    warmUp = new JitWarmUp(world, options.jitWarmUpSeconds);
    memory = new Memory(plan, world);
    long room = memory.maxBufferBytes(world.localSize()) - (long) Long.BYTES * options.unalign;
    maxBytes = world.allReduce(Math.min(options.maxBytes, room), ReduceOp.MIN);
    if (maxBytes < options.minBytes) {
      throw new IllegalArgumentException(
          "--minbytes is %d, but %s memory has room for buffers of only %d bytes"
              .formatted(options.minBytes, options.memoryKind, maxBytes));
    }
    progress = new Progress("rows", plan.rows(world.size(), maxBytes));
  }

  /** Returns whether the run passed, which is the same on every rank. */
  static boolean run(Plan plan, Communicator world, List<Report> reports) throws IOException {
    int color = plan.grouping().color(world.rank());
    if (plan.grouping().sizes(world.size()).count() == 1) {
      return new Sweep(plan, world, world, reports).run();
    }
    try (Communicator group = requireNonNull(world.split(color, world.rank()))) {
      return new Sweep(plan, world, group, reports).run();
    }
  }

  private boolean run() throws IOException {
    List<Member> members = Member.of(world, plan.grouping().colorOfRank(), memory.cards);
    String devicePath = plan.usesGpus() ? settleDevicePath() : "";
    for (Report report : reports) {
      report.begin(members, maxBytes, devicePath);
    }
    for (DataType type : plan.types()) {
      try (Arena arena = plan.memory().newArena(group)) {
        Buffers buffers = new Buffers(allocate(arena, type), allocate(arena, type));
        for (ReduceOp op : plan.operatorsOn(type)) {
          for (int root : plan.roots(world.size())) {
            runSeries(
                bytes -> new Trial(group, memory.access, plan.operation(), type, op, root, bytes),
                buffers);
          }
        }
      }
    }
    double mean = busBandwidths.getAverage();
    Summary summary = new Summary(wrong, mean, mean >= plan.minBusBandwidth(), firstCallMicros);
    for (Report report : reports) {
      report.end(summary);
    }
    // A rank that exits with a failure would have the launcher cut the reports short.
    world.barrier();
    return summary.passed();
  }

  /** A group finds its path, and NCCL connects, in its first collective on device memory. */
  private String settleDevicePath() {
    if (plan.operation().isMessages()) {
      return "staged through host memory, as all sends and receives are";
    }
    try (Arena arena = Arena.ofConfined()) {
      group.broadcast(memory.allocate(arena, DataType.INT32, 1), 0);
    }
    boolean reproducible = Preferences.of(new Variables(System.getenv())).reproducible();
    return group.devicePath().orElseThrow()
        + (reproducible && plan.operation().reduces()
            ? " (TUTTI_REPRODUCIBLE stages all floating-point rows)"
            : "");
  }

  private void runSeries(LongFunction<Trial> trialOfSize, Buffers buffers) throws IOException {
    Trial small = trialOfSize.apply(Math.min(COMPILING_BYTES, maxBytes));
    // Real values in memory that is already mapped, in place of untouched zeros.
    TestData data = new TestData(small, 0);
    memory.access.write(buffers.in(), (window, first) -> data.fill(window, group.rank(), first));
    memory.access.copy(buffers.in(), buffers.out());
    Timer timer = new Timer(options, world, small, buffers, false);
    if (Double.isNaN(firstCallMicros)) {
      firstCallMicros = timer.measureOneCall();
    }
    warmUp.compile(timer);

    for (long cycle = 0; options.cycles == 0 || cycle < options.cycles; cycle++) {
      for (var sizes = plan.sizes(maxBytes).iterator(); sizes.hasNext(); ) {
        Trial trial = trialOfSize.apply(sizes.nextLong());
        Row row = new Row(trial, runHalf(trial, buffers, false), runHalf(trial, buffers, true));
        for (Report report : reports) {
          report.add(row);
        }
        if (world.rank() == 0) {
          progress.advance();
        }
      }
    }
  }

  private Half runHalf(Trial trial, Buffers buffers, boolean inPlace) {
    Timer timer = new Timer(options, world, trial, buffers, inPlace);
    Map<Metric, Double> singleCalls = new EnumMap<>(Metric.class);
    if (options.percentiles) {
      singleCalls.put(Metric.FIRST_US, timer.measureOneCall());
    }
    warmUp.settle(timer);
    Timing timing = timer.measure();
    if (options.percentiles) {
      singleCalls.putAll(timer.measurePercentiles());
    }
    Half half = Half.of(trial, timing, singleCalls, check(trial, buffers, inPlace, timer.queues));
    busBandwidths.accept(half.busBandwidth());
    wrong += half.wrong().orElse(0);
    return half;
  }

  private OptionalLong check(Trial trial, Buffers buffers, boolean inPlace, boolean queued) {
    if (options.checks == 0 || (inPlace && !plan.operation().isCheckedInPlace())) {
      return OptionalLong.empty();
    }
    long mine = 0;
    for (int check = 0; check < options.checks; check++) {
      mine += checker.countWrong(trial, trial.spans(buffers, 0, inPlace), queued);
    }
    return OptionalLong.of(world.allReduce(mine, ReduceOp.SUM));
  }

  private Span allocate(Arena arena, DataType type) {
    long count = maxBytes / type.bytes();
    return memory.allocate(arena, type, options.unalign + count).slice(options.unalign, count);
  }
}
