package dev.tutti.cli.run;

import static java.util.stream.Collectors.joining;

import dev.tutti.os.Host;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;

/**
 * Ties ranks to their CPUs and to the launcher's life, where util-linux is installed. Both tools
 * exec the rest of their command, so a rank is still the launcher's own child.
 */
final class Confinement {
  /** The kernel sends the signal when the <em>thread</em> that started the rank ends. */
  private static final List<String> DIE_WITH_PARENT = List.of("setpriv", "--pdeathsig", "KILL");

  private final boolean canDieWithParent;
  private final List<List<Integer>> shares;

  Confinement(int ranks, Binding binding) throws IOException, InterruptedException {
    canDieWithParent = works(DIE_WITH_PARENT);
    // A rank with a few CPUs cannot see a quota of more, and would spin the job's time away.
    boolean binds = binding == Binding.AUTO && ranks <= Host.quota();
    List<List<Integer>> wanted = binds ? Placement.shares(Cpu.allowed(), ranks) : List.of();
    shares = !wanted.isEmpty() && works(bindTo(wanted.getFirst())) ? wanted : List.of();
  }

  List<String> wrap(int rank, List<String> command) {
    List<String> wrapped = new ArrayList<>();
    if (canDieWithParent) {
      wrapped.addAll(DIE_WITH_PARENT);
    }
    if (!shares.isEmpty()) {
      wrapped.addAll(bindTo(shares.get(rank)));
    }
    wrapped.addAll(command);
    return wrapped;
  }

  private static List<String> bindTo(List<Integer> cpus) {
    return List.of("taskset", "-c", cpus.stream().map(String::valueOf).collect(joining(",")));
  }

  /** A tool that is installed may still be too old, or be forbidden its system call. */
  private static boolean works(List<String> wrapper) throws InterruptedException {
    ProcessBuilder trial = new ProcessBuilder(new ArrayList<>(wrapper));
    trial.command().add("true");
    try {
      return trial.redirectError(Redirect.DISCARD).start().waitFor() == 0;
    } catch (IOException _) {
      return false;
    }
  }
}
