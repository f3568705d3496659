package dev.tutti.cli.doctor;

import dev.tutti.cli.help.HelpOption;
import dev.tutti.cli.run.Launcher;
import dev.tutti.config.Variables;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tutti doctor}. */
@Command(name = "doctor", description = "Check that a job would run here, and how well.")
public final class DoctorCommand implements Callable<Integer> {
  @Option(
      names = "--ranks",
      paramLabel = "N",
      description = "Start N ranks on this host. Without it, join the surrounding job.")
  @Nullable Integer ranks;

  @Mixin HelpOption help = new HelpOption();

  DoctorCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (ranks != null) {
      return new Launcher(ranks).runTutti(List.of("doctor"));
    }
    return new Examination(new Variables(System.getenv())).run() ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}
