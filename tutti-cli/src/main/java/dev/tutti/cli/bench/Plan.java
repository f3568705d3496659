package dev.tutti.cli.bench;

import static java.util.Objects.requireNonNullElse;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * What to run: the flags and the environment, checked and with their names looked up.
 *
 * @param firstGpu that of each process's first rank, if they are not dealt out by local rank
 * @param minBusBandwidth the least that passes, in GB/s, or 0
 */
record Plan(
    Options options,
    Operation operation,
    List<DataType> types,
    List<ReduceOp> operators,
    MemoryKind memory,
    OptionalInt firstGpu,
    Grouping grouping,
    double minBusBandwidth) {
  static final int NO_ROOT = -1;

  /** With -I, each round's time is kept and reported. */
  private static final int MAX_SAMPLES = 1_000_000;

  private static final int MAX_UNALIGN = 4096;
  private static final int MAX_RANKS_IN_PROCESS = 4096;

  /** The share of {@code NCCL_TESTS_MIN_BW} that passes. */
  private static final double BANDWIDTH_TOLERANCE = 0.9;

  static Plan of(Options options, Map<String, String> environment) {
    requireNoNcclFeatures(options);
    requireRanges(options);
    Operation operation =
        options.isPairwise()
            ? Operation.SENDRECV
            : Vocabulary.COLLECTIVES.valueOf(options.collective.replaceFirst("_perf$", ""));
    List<DataType> types = Vocabulary.TYPES.oneOrAll(options.type);
    List<ReduceOp> named = Vocabulary.OPERATORS.oneOrAll(options.op);
    List<ReduceOp> operators = operation.reduces() ? named : List.of(ReduceOp.SUM);
    require(
        types.stream().anyMatch(operators.getFirst()::supports),
        "Tutti does not support the operator '%s' on %s; choose a floating-point type"
            .formatted(options.op, options.type));
    require(
        operation != Operation.ALLTOALLV
            || !environment.containsKey("NCCL_TESTS_ALLTOALLV_MATRIX_FILE"),
        "Tutti does not support NCCL_TESTS_ALLTOALLV_MATRIX_FILE; unset it for the generated pattern");
    String bandwidth = environment.getOrDefault("NCCL_TESTS_MIN_BW", "0");
    require(
        bandwidth.matches("\\d+\\.?\\d*|\\.\\d+"),
        "NCCL_TESTS_MIN_BW must be a number of GB/s, not '" + bandwidth + "'");
    MemoryKind memory = Vocabulary.MEMORY_KINDS.valueOf(options.memoryKind);
    require(
        options.gpus == 1 || memory == MemoryKind.DEVICE,
        "--ngpus %d needs --memory-kind device; in host memory, use --ranks or --nthreads"
            .formatted(options.gpus));
    return new Plan(
        options,
        operation,
        types,
        operators,
        memory,
        memory == MemoryKind.DEVICE ? firstGpu(environment) : OptionalInt.empty(),
        Grouping.of(environment),
        requireNonNullElse(
            options.minBandwidth, BANDWIDTH_TOLERANCE * Double.parseDouble(bandwidth)));
  }

  private static OptionalInt firstGpu(Map<String, String> environment) {
    String index = environment.getOrDefault("NCCL_TESTS_DEVICE", "");
    require(
        index.matches("\\d{0,4}"),
        "NCCL_TESTS_DEVICE must be the number of a GPU, not '" + index + "'");
    return index.isEmpty() ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(index));
  }

  boolean usesGpus() {
    return memory == MemoryKind.DEVICE;
  }

  int ranksInProcess() {
    return options.threads * options.gpus;
  }

  /** Refuses a job of this many processes if the plan cannot run on it. */
  void requireFit(int processes) {
    int ranks = processes * ranksInProcess();
    require(
        ranks > 1 || !options.isPairwise(),
        "pairwise needs at least 2 ranks; start it under a launcher, or add --ranks");
    int smallest = smallestGroup(ranks);
    require(
        roots(ranks).getLast() < smallest,
        "--root is %s, but the ranks are 0 to %d".formatted(options.root, smallest - 1));
    if (operation == Operation.HYPERCUBE) {
      grouping
          .sizes(ranks)
          .forEach(
              size ->
                  require(
                      Integer.bitCount(size) == 1,
                      "hypercube needs a number of ranks that is a power of 2, not " + size));
    }
  }

  List<Integer> roots(int ranks) {
    if (!operation.hasRoot()) {
      return List.of(NO_ROOT);
    }
    return options.root.equals("all")
        ? IntStream.range(0, smallestGroup(ranks)).boxed().toList()
        : List.of(Integer.parseInt(options.root));
  }

  /** Returns the requested sizes, up to a limit that may be below {@code --maxbytes}. */
  LongStream sizes(long maxBytes) {
    return LongStream.iterate(options.minBytes, size -> size <= maxBytes, this::nextSize);
  }

  /** Returns the number of rows in the table, or 0 if it has no end. */
  long rows(int ranks, long maxBytes) {
    long sizes =
        options.stepFactor > 1
            ? sizes(maxBytes).count()
            : (maxBytes - options.minBytes) / options.stepBytes + 1;
    long series = types.stream().mapToLong(type -> operatorsOn(type).size()).sum();
    return series * roots(ranks).size() * options.cycles * sizes;
  }

  List<ReduceOp> operatorsOn(DataType type) {
    return operators.stream().filter(each -> each.supports(type)).toList();
  }

  private long nextSize(long size) {
    double next =
        options.stepFactor > 1
            ? (double) size * options.stepFactor
            : (double) size + options.stepBytes;
    return Math.max(1, (long) next); // The cast saturates where a long would wrap.
  }

  private int smallestGroup(int ranks) {
    return grouping.sizes(ranks).min().orElseThrow();
  }

  private static void requireNoNcclFeatures(Options options) {
    requireDefault("--local_register", options.register, 0, "the nearest is --memory-kind shared");
    requireDefault("--cudagraph", options.cudaGraph, 0, "leave it out");
    requireDefault("--stream_null", options.nullStream, 0, "leave it out");
    requireDefault("--cta_policy", options.ctaPolicy, 0, "leave it out");
    requireDefault("--device_implementation", options.deviceImplementation, 0, "leave it out");
    requireDefault("--device_cta_count", options.deviceCtas, 16, "leave it out");
  }

  private static void requireRanges(Options options) {
    require(
        options.minBytes <= options.maxBytes || options.isPairwise(),
        "--minbytes is %d, which is above --maxbytes, %d"
            .formatted(options.minBytes, options.maxBytes));
    require(options.maxBytes > 0 || !options.isPairwise(), "--maxbytes must be at least 1");
    require(
        options.minBandwidth == null || options.minBandwidth >= 0,
        "--min-bandwidth must be 0 or more GB/s");
    require(options.stepBytes > 0 || options.stepFactor > 1, "--stepbytes must be at least 1");
    require(
        options.root.matches("all|\\d{1,9}"),
        "--root must be a rank or all, not '" + options.root + "'");
    require(options.jitWarmUpSeconds >= 0, "--jit-warmup must be 0 or more seconds");
    int any = Integer.MAX_VALUE;
    requireRange("--stepfactor", options.stepFactor, 1, any);
    requireRange("--nthreads", options.threads, 1, MAX_RANKS_IN_PROCESS);
    requireRange("--ngpus", options.gpus, 1, MAX_RANKS_IN_PROCESS / options.threads);
    boolean keepsTimes = options.perRoundTiming == 1 || options.isPairwise();
    requireRange("--iters", options.rounds, 1, keepsTimes ? MAX_SAMPLES : any);
    requireRange("--warmup_iters", options.warmUpRounds, 0, any);
    requireRange("--agg_iters", options.callsPerRound, 1, any);
    requireRange("--run_cycles", options.cycles, 0, any);
    requireRange("--check", options.checks, 0, any);
    requireRange("--timeout", options.timeoutSeconds, 0, any);
    requireRange("--average", options.average, 0, 3);
    requireRange("--blocking", options.blocking, 0, 3);
    requireRange("--per_iter_timing", options.perRoundTiming, 0, 1);
    requireRange("--per_iter_skip", options.skippedRounds, 0, options.rounds - 1);
    requireRange("--report_cputime", options.cpuTime, 0, 1);
    requireRange("--report_timestamps", options.timestamps, 0, 1);
    requireRange("--memory", options.memoryReport, 0, 1);
    requireRange("--parallel_init", options.parallelInit, 0, 1);
    requireRange("--unalign", options.unalign, 0, MAX_UNALIGN);
  }

  private static void requireDefault(String flag, int value, int usual, String advice) {
    require(value == usual, "Tutti does not support %s %d; %s".formatted(flag, value, advice));
  }

  private static void requireRange(String flag, int value, int least, int most) {
    String range = most == Integer.MAX_VALUE ? "at least " + least : least + " to " + most;
    require(least <= value && value <= most, flag + " must be " + range + ", not " + value);
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
