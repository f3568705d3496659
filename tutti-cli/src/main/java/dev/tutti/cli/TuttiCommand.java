package dev.tutti.cli;

import dev.tutti.TuttiException;
import dev.tutti.cli.bench.BenchCommand;
import dev.tutti.cli.doctor.DoctorCommand;
import dev.tutti.cli.help.HelpOption;
import dev.tutti.cli.report.ReportCommand;
import dev.tutti.cli.run.ClasspathCommand;
import dev.tutti.cli.run.DumpCommand;
import dev.tutti.cli.run.JavaCommand;
import dev.tutti.cli.run.RunCommand;
import dev.tutti.cli.trace.TraceCommand;
import dev.tutti.cli.tune.TuneCommand;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/**
 * The {@code tutti} command.
 *
 * <p>Every launch builds the model of every subcommand, in a JVM without the Vector API, so a
 * subcommand should leave the library alone until it is called.
 */
@Command(
    name = "tutti",
    description = "Collective communication for the JVM.",
    versionProvider = TuttiCommand.Version.class,
    subcommands = {
      RunCommand.class,
      DumpCommand.class,
      JavaCommand.class,
      ClasspathCommand.class,
      DoctorCommand.class,
      BenchCommand.class,
      TraceCommand.class,
      ReportCommand.class,
      TuneCommand.class
    })
public final class TuttiCommand {
  @Mixin HelpOption help = new HelpOption();

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"tutti " + TuttiCommand.class.getPackage().getImplementationVersion()};
    }
  }

  private TuttiCommand() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new TuttiCommand())
            .setExpandAtFiles(false) // They are java's, or the program's.
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler((e, _) -> report(e.getCommandLine(), e, ExitCode.USAGE))
            .setExecutionExceptionHandler(TuttiCommand::reportFailure)
            .execute(args));
  }

  /**
   * Mistakes, I/O errors and failed jobs get a message. Anything else is a bug, and keeps its stack
   * trace.
   */
  private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    return switch (failure) {
      case IllegalArgumentException _ -> report(command, failure, ExitCode.USAGE);
      case IOException _, TuttiException _ -> report(command, failure, ExitCode.SOFTWARE);
      default -> throw failure;
    };
  }

  private static int report(CommandLine command, Exception problem, int status) {
    command
        .getErr()
        .println(command.getCommandSpec().qualifiedName() + ": " + problem.getMessage());
    return status;
  }
}
