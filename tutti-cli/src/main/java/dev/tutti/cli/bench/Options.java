package dev.tutti.cli.bench;

import dev.tutti.cli.help.HelpOption;
import dev.tutti.cli.report.Run;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;

/** The flags as given: those of nccl-tests, and a few of Tutti's. {@link Plan} checks them. */
@Command(
    name = "tutti bench",
    description = "Time and check a collective, as nccl-tests does.",
    abbreviateSynopsis = true,
    sortOptions = false,
    usageHelpWidth = 100)
final class Options {
  @Parameters(
      paramLabel = "COLLECTIVE",
      completionCandidates = Operation.Names.class,
      description =
          "One of ${COMPLETION-CANDIDATES}, with or without _perf; or pairwise, to find slow links.")
  String collective = "";

  @Option(
      names = "--ranks",
      paramLabel = "N",
      description = "Start N ranks on this host. Without it, join the surrounding job.")
  @Nullable Integer ranks;

  @Option(
      names = "--memory-kind",
      paramLabel = "KIND",
      description = "Where the buffers live: heap, native (default), shared or device.")
  String memoryKind = "native";

  @Option(
      names = "--jit-warmup",
      paramLabel = "SECONDS",
      description = "The longest wait for the JIT compiler before a timing (2).")
  double jitWarmUpSeconds = 2;

  @Option(
      names = "--percentiles",
      description =
          "Also time calls one by one: the first at each size, percentiles and the longest.")
  boolean percentiles;

  @Option(
      names = "--min-bandwidth",
      paramLabel = "GB/S",
      description = "Fail if the mean bus bandwidth, or in pairwise any link's, is less.")
  @Nullable Double minBandwidth;

  @Option(names = "--csv", paramLabel = "FILE", description = "Also write the results as CSV.")
  @Nullable Path csvFile;

  @Option(
      names = {"-b", "--minbytes"},
      paramLabel = "SIZE",
      converter = Size.class,
      description = "The first size (32M).")
  long minBytes = 32 << 20;

  @Option(
      names = {"-e", "--maxbytes"},
      paramLabel = "SIZE",
      converter = Size.class,
      description = "The last size (32M).")
  long maxBytes = 32 << 20;

  @Option(
      names = {"-i", "--stepbytes"},
      paramLabel = "SIZE",
      converter = Size.class,
      description = "The step between sizes (1M).")
  long stepBytes = 1 << 20;

  @Option(
      names = {"-f", "--stepfactor"},
      paramLabel = "N",
      description = "Above 1, multiplies the size in place of the step (1).")
  int stepFactor = 1;

  @Option(
      names = {"-t", "--nthreads"},
      paramLabel = "N",
      description = "Run N ranks in each process, as threads (1).")
  int threads = 1;

  @Option(
      names = {"-g", "--ngpus"},
      paramLabel = "N",
      description = "With device memory, multiplies -t: each GPU is a rank (1).")
  int gpus = 1;

  @Option(
      names = {"-n", "--iters"},
      paramLabel = "N",
      description = "Timed rounds (20).")
  int rounds = 20;

  @Option(
      names = {"-w", "--warmup_iters"},
      paramLabel = "N",
      description = "Untimed rounds before each timing (1).")
  int warmUpRounds = 1;

  @Option(
      names = {"-m", "--agg_iters"},
      paramLabel = "N",
      description = "Calls in a round (1).")
  int callsPerRound = 1;

  @Option(
      names = {"-N", "--run_cycles"},
      paramLabel = "N",
      description = "Repeats of each sweep, or 0 for no end (1).")
  int cycles = 1;

  @Option(
      names = {"-o", "--op"},
      paramLabel = "OP",
      description = "sum (default), prod, max, min, avg or all.")
  String op = "sum";

  @Option(
      names = {"-d", "--datatype"},
      paramLabel = "TYPE",
      description =
          "int8, uint8, int32, uint32, int64, uint64, half, float (default), double, bfloat16 or all.")
  String type = "float";

  @Option(
      names = {"-r", "--root"},
      paramLabel = "RANK",
      description = "The root, or all (0).")
  String root = "0";

  @Option(
      names = {"-c", "--check"},
      paramLabel = "N",
      description = "Checked calls after each timing (1).")
  int checks = 1;

  @Option(
      names = {"-T", "--timeout"},
      paramLabel = "SECONDS",
      description = "The limit on any wait, or 0 for TUTTI_TIMEOUT (0).")
  int timeoutSeconds;

  @Option(
      names = {"-a", "--average"},
      paramLabel = "0-3",
      description = "The time shown: 0 rank 0's, 1 the mean, 2 the least, 3 the most (1).")
  int average = 1;

  @Option(
      names = {"-z", "--blocking"},
      paramLabel = "0-3",
      description =
          "0: calls back to back, queued on a GPU; 1: a timed barrier after each call; 2: never queued; 3: an untimed barrier after each round (0).")
  int blocking;

  @Option(
      names = {"-I", "--per_iter_timing"},
      paramLabel = "0|1",
      description = "Also show how the rounds' times spread.")
  int perRoundTiming;

  @Option(
      names = {"-K", "--per_iter_skip"},
      paramLabel = "N",
      description = "Leading rounds that -I ignores (0).")
  int skippedRounds;

  @Option(
      names = {"-C", "--report_cputime"},
      paramLabel = "0|1",
      description = "Show the time to start the calls, as cputime.")
  int cpuTime;

  @Option(
      names = {"-S", "--report_timestamps"},
      paramLabel = "0|1",
      description = "End each row with the time of day.")
  int timestamps;

  @Option(
      names = {"-M", "--memory"},
      paramLabel = "0|1",
      description = "Report rank 0's memory use.")
  int memoryReport;

  @Option(
      names = {"-u", "--unalign"},
      paramLabel = "N",
      description = "Shift the buffers by N elements (0).")
  int unalign;

  @Option(
      names = {"-J", "--output_file"},
      paramLabel = "FILE",
      description = "Also write the results as JSON.")
  @Nullable Path jsonFile;

  @Mixin HelpOption help = new HelpOption();

  /** Ranks always connect in parallel, so either value will do. */
  @Option(
      names = {"-p", "--parallel_init"},
      hidden = true)
  int parallelInit;

  // The rest concern features of NCCL that Tutti does not use. Scripts pass them, so their defaults
  // are accepted.

  @Option(
      names = {"-R", "--local_register"},
      hidden = true)
  int register;

  @Option(
      names = {"-G", "--cudagraph"},
      hidden = true)
  int cudaGraph;

  @Option(
      names = {"-y", "--stream_null"},
      hidden = true)
  int nullStream;

  @Option(
      names = {"-x", "--cta_policy"},
      hidden = true)
  int ctaPolicy;

  @Option(
      names = {"-D", "--device_implementation"},
      hidden = true)
  int deviceImplementation;

  @Option(
      names = {"-V", "--device_cta_count"},
      hidden = true)
  int deviceCtas = 16;

  boolean isPairwise() {
    return collective.equals(Run.PAIRWISE);
  }

  /** Fills in the fields. As with getopt, the last of a repeated flag wins. */
  ParseResult parse(List<String> arguments) {
    return new CommandLine(this)
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .parseArgs(arguments.toArray(String[]::new));
  }
}
