package dev.tutti.cli.run;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

/** {@code tutti java}: prints the command, quoted for a shell, that {@code bin/tutti} execs. */
@Command(
    name = "java",
    description = "Become one java with Tutti's flags and jar, as under mpirun or srun.",
    modelTransformer = JavaArgumentsFollow.class)
public final class JavaCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ARGS")
  List<String> javaArguments = List.of();

  JavaCommand() {}

  @Override
  public Integer call() throws IOException {
    List<String> command = JavaCommandLine.of(javaArguments);
    System.out.println(command.stream().map(JavaCommand::quote).collect(joining(" ")));
    return ExitCode.OK;
  }

  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
