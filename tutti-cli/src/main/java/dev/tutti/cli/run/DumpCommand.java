package dev.tutti.cli.run;

import dev.tutti.cli.help.HelpOption;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tutti dump}: prints flight records, and goes on past a process that gives none. */
@Command(name = "dump", description = "Print the flight record of a rank that is stuck.")
public final class DumpCommand implements Callable<Integer> {
  @Mixin HelpOption help = new HelpOption();

  @Parameters(paramLabel = "PID", arity = "1..*", description = "A rank's process, on this host.")
  List<Long> pids = List.of();

  DumpCommand() {}

  @Override
  public Integer call() throws InterruptedException {
    int status = ExitCode.OK;
    for (long pid : pids) {
      try {
        FlightRecords.of(pid).forEach(IO::println);
      } catch (IOException e) {
        System.err.println("tutti dump: process " + pid + " " + e.getMessage());
        status = ExitCode.SOFTWARE;
      }
    }
    return status;
  }
}
