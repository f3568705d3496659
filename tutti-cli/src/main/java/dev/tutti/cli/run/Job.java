package dev.tutti.cli.run;

import dev.tutti.cli.run.Outcome.Failure;
import dev.tutti.cli.run.Outcome.Loss;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One run of a set of ranks, from their start to the removal of all that they left behind. */
final class Job {
  /** Lets the survivors of a failure notice it and print their own account. */
  private static final Duration SURVIVORS_GRACE = Duration.ofSeconds(1);

  /** Bounds the wait for last words after a signal, when nobody may be reading them. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(3);

  private static final int BROKEN_PIPE_STATUS = 128 + 13;

  private final int size;
  private final Tolerance tolerance;
  private final Outcome outcome;
  private final JobOutput output;
  private final Map<String, String> variables = new HashMap<>();
  private final Rendezvous rendezvous = new Rendezvous();
  private final Instant launch = ProcessTree.startOf(ProcessHandle.current());
  private final ProcessTree processes = new ProcessTree(rendezvous, launch);
  private final Janitor janitor = new Janitor(rendezvous, launch);
  private volatile boolean signalled;

  Job(int size, boolean tagOutput, Tolerance tolerance) throws IOException {
    this.size = size;
    this.tolerance = tolerance;
    outcome = new Outcome(size, tolerance);
    output = new JobOutput(tagOutput, this::onBrokenOutput);
  }

  /** Adds variables to the ranks' environment. */
  Job with(Map<String, String> more) {
    variables.putAll(more);
    return this;
  }

  /** Runs one command per rank, and returns the first failure's status or 0. */
  int run(List<List<String>> commands) throws IOException, InterruptedException {
    Thread onSignal = thread(this::onSignal);
    Runtime.getRuntime().addShutdownHook(onSignal);
    boolean succeeded = false;
    try {
      rendezvous.create();
      for (int rank = 0; rank < size; rank++) {
        start(rank, commands.get(rank));
      }
      outliveLosses(commands);
      outcome.awaitExits(SURVIVORS_GRACE);
      succeeded = outcome.failure().isEmpty();
    } finally {
      if (!succeeded) {
        processes.end();
      }
      rendezvous.delete();
      janitor.dismiss();
      standDown(onSignal);
    }
    output.drain();
    Optional<Failure> failure = outcome.failure();
    failure.map(Failure::description).ifPresent(output::report);
    return failure.map(Failure::status).orElse(0);
  }

  /** Replacements start from this thread, because a rank dies with the one that started it. */
  private void outliveLosses(List<List<String>> commands) throws IOException, InterruptedException {
    for (Loss loss; (loss = outcome.nextLoss()) != null && !signalled; ) {
      output.report(
          loss.description() + (tolerance.replace() ? "; starting it again" : "; the rest go on"));
      if (tolerance.replace()) {
        start(loss.rank(), commands.get(loss.rank()));
      }
    }
  }

  private void start(int rank, List<String> command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(variables);
    RankEnvironment.apply(builder.environment(), rank, size, rendezvous);
    builder.redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.PIPE);
    Process process = processes.start(builder);
    process.getOutputStream().close();
    output.follow(rank, process);
    // Not onExit, which can wait for a descendant that holds the rank's streams open.
    thread(() -> outcome.rankExited(rank, process.pid(), process.waitFor())).start();
  }

  /** A JVM ignores SIGPIPE, so ranks would never learn that their reader has gone. */
  private void onBrokenOutput(IOException cause) {
    outcome.fail(BROKEN_PIPE_STATUS, "cannot write the job's output: " + cause.getMessage());
  }

  /** When this returns, the JVM exits with 128 plus the signal's number. */
  private void onSignal() throws InterruptedException {
    signalled = true;
    processes.end();
    rendezvous.delete();
    janitor.dismiss();
    Thread drain = thread(output::drain);
    drain.start();
    drain.join(LAST_WORDS);
  }

  private static void standDown(Thread shutdownHook) throws InterruptedException {
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException _) {
      // A signal ended the ranks, so none is to blame. Wait for the JVM to exit with its status.
      Thread.currentThread().join();
    }
  }

  private interface Blocking {
    void run() throws InterruptedException;
  }

  private static Thread thread(Blocking task) {
    return Thread.ofPlatform()
        .daemon()
        .unstarted(
            () -> {
              try {
                task.run();
              } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
              }
            });
  }
}
