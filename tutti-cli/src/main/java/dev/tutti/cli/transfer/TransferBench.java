package dev.tutti.cli.transfer;

import dev.tutti.Communicator;
import dev.tutti.Tutti;
import dev.tutti.cli.gpu.Gpus;
import dev.tutti.cli.run.Launcher;
import dev.tutti.cli.run.RankArguments;
import dev.tutti.net.Secret;
import dev.tutti.transfer.Agent;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.ParseResult;

/** {@code tutti bench transfer}. The ranks form a job only to meet and to keep in step. */
public final class TransferBench {
  private TransferBench() {}

  /**
   * Runs it, and returns the exit status.
   *
   * @param arguments those of {@code tutti bench}, starting with {@code transfer}
   */
  public static int run(List<String> arguments, ITypeConverter<Long> sizes)
      throws IOException, InterruptedException {
    Flags flags = new Flags();
    ParseResult parsed =
        new CommandLine(flags)
            .registerConverter(long.class, sizes)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setOverwrittenOptionsAllowed(true)
            .parseArgs(arguments.stream().skip(1).toArray(String[]::new));
    if (CommandLine.printHelpIfRequested(parsed)) {
      return ExitCode.OK;
    }
    flags.check();
    if (flags.ranks == null) {
      return join(flags) ? ExitCode.OK : ExitCode.SOFTWARE;
    }
    Launcher launcher = new Launcher(flags.ranks);
    var _ = Lane.all(flags, flags.ranks); // One message, and not one from each rank.
    if (flags.usesGpus()) {
      Gpus.requireHere();
    }
    return launcher.runTutti(RankArguments.of(parsed, "bench", "transfer"));
  }

  private static boolean join(Flags flags) throws IOException {
    try (Communicator job = Tutti.builder().set("TUTTI_TRANSPORTS", "shm,tcp").connect()) {
      return (!flags.usesGpus() || Gpus.areOnAll(job)) && sweep(flags, job);
    }
  }

  private static boolean sweep(Flags flags, Communicator job) throws IOException {
    try (Agent agent = Agent.open("rank-" + job.rank(), settings(flags, job));
        Arena arena = agent.newArena();
        Sweep sweep = new Sweep(flags, job, agent, arena)) {
      return sweep.run();
    }
  }

  private static Map<String, String> settings(Flags flags, Communicator job) {
    Map<String, String> settings = new HashMap<>();
    if (flags.backend != null && !flags.usesFiles()) {
      settings.put("TUTTI_TRANSPORTS", flags.backend.transport);
    }
    if (job.localSize() < job.size()) {
      settings.put("TUTTI_REMOTE_AGENTS", "on");
    } else { // The secret crosses no network, and the run needs no key file.
      settings.put(
          "TUTTI_SECRET", HexFormat.of().formatHex(job.broadcastBytes(Secret.random().bytes(), 0)));
    }
    return settings;
  }
}
