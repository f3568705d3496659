package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.Tutti;
import dev.tutti.cli.gpu.Gpus;
import dev.tutti.cli.run.Launcher;
import dev.tutti.cli.run.RankArguments;
import dev.tutti.cli.transfer.TransferBench;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/**
 * {@code tutti bench}. Its many flags are parsed only once it is called, so that building their
 * model does not delay {@code tutti run}.
 */
@Command(
    name = "bench",
    description = "Time and check a collective, as nccl-tests does.",
    preprocessor = BenchCommand.TakeAllArguments.class)
public final class BenchCommand implements Callable<Integer> {
  /** Does what {@code @Unmatched} would, whose annotation proxy costs every launch some time. */
  static final class TakeAllArguments implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli chose the Stack.
    public boolean preprocess(
        Stack<String> unread, CommandSpec spec, @Nullable ArgSpec none, Map<String, Object> info) {
      ((BenchCommand) spec.userObject()).arguments.addAll(unread.reversed());
      unread.clear();
      return false;
    }
  }

  private final List<String> arguments = new ArrayList<>();

  BenchCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (arguments.indexOf("transfer") == 0) {
      return TransferBench.run(arguments, new Size());
    }
    Options options = new Options();
    ParseResult parsed = options.parse(arguments);
    if (CommandLine.printHelpIfRequested(parsed)) {
      return ExitCode.OK;
    }
    Plan plan = Plan.of(options, System.getenv());
    if (options.ranks == null) {
      return join(plan) ? ExitCode.OK : ExitCode.SOFTWARE;
    }
    Launcher launcher = new Launcher(options.ranks);
    plan.requireFit(options.ranks); // One message, and not one from each rank.
    if (plan.usesGpus()) {
      Gpus.requireHere();
    }
    return launcher.runTutti(RankArguments.of(parsed, "bench", options.collective));
  }

  /** Returns whether the run passed. */
  private boolean join(Plan plan) throws IOException {
    try (Communicator processes = job(plan.options()).connect()) {
      plan.requireFit(processes.size());
      if (plan.usesGpus() && !Gpus.areOnAll(processes)) {
        return false;
      }
      if (plan.ranksInProcess() == 1) {
        return sweep(plan, processes);
      }
      AtomicBoolean passed = new AtomicBoolean();
      ThreadRanks.run(
          () -> job(plan.options()),
          processes,
          plan.ranksInProcess(),
          world -> passed.set(sweep(plan, world)));
      return passed.get();
    }
  }

  private static Tutti.Builder job(Options options) {
    Tutti.Builder job = Tutti.builder();
    return options.timeoutSeconds > 0
        ? job.timeout(Duration.ofSeconds(options.timeoutSeconds))
        : job;
  }

  private boolean sweep(Plan plan, Communicator world) throws IOException {
    Options options = plan.options();
    PrintWriter out = new PrintWriter(System.out, true, System.out.charset());
    if (options.isPairwise()) {
      return PairwiseReport.run(plan, world, out);
    }
    if (world.rank() != 0) {
      return Sweep.run(plan, world, List.of());
    }
    try (JsonReport json =
            options.jsonFile == null ? null : new JsonReport(plan, arguments, options.jsonFile);
        CsvReport csv = options.csvFile == null ? null : new CsvReport(plan, options.csvFile)) {
      Stream<@Nullable Report> reports = Stream.of(new Table(plan, out), json, csv);
      return Sweep.run(plan, world, reports.filter(Objects::nonNull).toList());
    }
  }
}
