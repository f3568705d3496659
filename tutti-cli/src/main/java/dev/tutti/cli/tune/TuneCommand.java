package dev.tutti.cli.tune;

import dev.tutti.cli.bench.Size;
import dev.tutti.cli.help.HelpOption;
import dev.tutti.cli.run.Launcher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tutti tune}. */
@Command(name = "tune", description = "Measure this cluster, and write a file for TUTTI_TUNING.")
public final class TuneCommand implements Callable<Integer> {
  @Option(
      names = "--ranks",
      paramLabel = "N",
      description = "Start N ranks on this host. Without it, join the surrounding job.")
  @Nullable Integer ranks;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The new file, which rank 0 writes (tutti.tuning).")
  Path output = Path.of("tutti.tuning");

  @Option(
      names = "--collectives",
      paramLabel = "NAMES",
      description = "Those to tune, with commas between, or all (all).")
  String collectives = "all";

  @Option(
      names = {"-e", "--maxbytes"},
      paramLabel = "SIZE",
      converter = Size.class,
      description = "The largest call to time (16M).")
  long maxBytes = 16 << 20;

  @Option(
      names = "--passes",
      paramLabel = "N",
      description = "How often to time each algorithm; its best counts (3).")
  int passes = 3;

  @Mixin HelpOption help = new HelpOption();

  TuneCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    Tuner tuner = new Tuner(Subject.named(collectives), maxBytes, passes);
    if (ranks == null) {
      tuner.tune(output);
      return ExitCode.OK;
    }
    Launcher launcher = new Launcher(ranks);
    Tuner.requireGroup(ranks); // One message, and not one from each rank.
    Findings.requireNew(output);
    return launcher.runTutti(
        List.of(
            "tune",
            "--output=" + output,
            "--collectives=" + collectives,
            "--maxbytes=" + maxBytes,
            "--passes=" + passes));
  }
}
