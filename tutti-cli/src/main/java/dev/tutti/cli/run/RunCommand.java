package dev.tutti.cli.run;

import dev.tutti.cli.help.HelpOption;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tutti run}: the command-line face of {@link Launcher}. */
@Command(
    name = "run",
    description = "Start N ranks on this host.",
    showEndOfOptionsDelimiterInUsageHelp = true,
    sortOptions = false,
    modelTransformer = JavaArgumentsFollow.class)
public final class RunCommand implements Callable<Integer> {
  @Option(
      names = {"-n", "--ranks"},
      required = true,
      paramLabel = "N",
      description = "The number of ranks.")
  int ranks;

  @Option(
      names = "--bind",
      paramLabel = "auto|none",
      description = "auto, the default, gives each rank its own CPUs if there are enough.")
  Binding binding = Binding.AUTO;

  @Option(names = "--tag-output", description = "Start each line of output with its rank.")
  boolean tagOutput;

  @Option(
      names = "--trace",
      paramLabel = "DIR",
      description = "Record every call, for tutti trace.")
  @Nullable String trace;

  @Option(
      names = "--max-failures",
      paramLabel = "N",
      description = "Let the other ranks go on after up to N have failed. The default is 0.")
  int maxFailures;

  @Option(names = "--replace", description = "Start each of those N again, as the same rank.")
  boolean replace;

  @Mixin HelpOption help = new HelpOption();

  @Parameters(
      paramLabel = "ARGS",
      description = "As for java: JVM flags, then App.java, -jar app.jar or -cp DIR Main.")
  List<String> javaArguments = List.of();

  RunCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    Map<String, String> variables = trace == null ? Map.of() : Map.of("TUTTI_TRACE", trace);
    return new Launcher(ranks, binding, tagOutput, new Tolerance(maxFailures, replace))
        .run(javaArguments, variables);
  }
}
