package dev.tutti.cli.run;

import dev.tutti.cli.TuttiCommand;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Runs a Java program as the ranks of one job on this host. The ranks' output goes to this
 * process's stdout and stderr, and rank 0 reads its stdin.
 *
 * @param ranks how many JVMs to start
 * @param binding whether to tie them to CPUs
 * @param tagOutput whether each line of output starts with its rank
 * @param tolerance the failures that the job outlives
 */
public record Launcher(int ranks, Binding binding, boolean tagOutput, Tolerance tolerance) {
  public Launcher {
    if (ranks < 1) {
      throw new IllegalArgumentException("the number of ranks must be at least 1, not " + ranks);
    }
  }

  /** A launcher that binds ranks where it can and leaves their output as it is. */
  public Launcher(int ranks) {
    this(ranks, Binding.AUTO, false, Tolerance.NONE);
  }

  /**
   * Starts the ranks and waits for them. If too many fail, or this JVM is told to exit, all are
   * ended.
   *
   * @param javaArguments the arguments of {@code java}, to which Tutti's flags and jar are added
   * @return the exit status of the first failure, or 0
   * @throws IllegalArgumentException if the arguments name no program
   */
  public int run(List<String> javaArguments) throws IOException, InterruptedException {
    return run(javaArguments, Map.of());
  }

  /** As {@link #run(List)}, where each rank is {@code tutti} itself, with these arguments. */
  public int runTutti(List<String> arguments) throws IOException, InterruptedException {
    List<String> java = new ArrayList<>(List.of("-cp", System.getProperty("java.class.path")));
    java.add(TuttiCommand.class.getName());
    java.addAll(arguments);
    return run(java);
  }

  /** As {@link #run(List)}, with more variables in the ranks' environment. */
  int run(List<String> javaArguments, Map<String, String> variables)
      throws IOException, InterruptedException {
    List<String> java = JavaCommandLine.of(javaArguments);
    Confinement confinement = new Confinement(ranks, binding);
    List<List<String>> commands =
        IntStream.range(0, ranks).mapToObj(rank -> confinement.wrap(rank, java)).toList();
    return new Job(ranks, tagOutput, tolerance).with(variables).run(commands);
  }
}
