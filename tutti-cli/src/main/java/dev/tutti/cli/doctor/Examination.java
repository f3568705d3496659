package dev.tutti.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Communicator;
import dev.tutti.Peer;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.bootstrap.Launch;
import dev.tutti.cli.bench.Hosts;
import dev.tutti.config.Variables;
import dev.tutti.os.Host;
import dev.tutti.os.Ranges;
import dev.tutti.tuning.Preferences;
import java.io.IOException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One rank's part in a check-up. Rank 0 prints it, as does any rank that cannot take part. */
final class Examination {
  /** Settings that are shown. They are listed, so that no secret can ever be among them. */
  private static final List<String> SHOWN =
      List.of(
          "TUTTI_TRANSPORTS",
          "TUTTI_TIMEOUT",
          "TUTTI_STREAMS",
          "TUTTI_INTERFACE",
          "TUTTI_ADDRESS",
          "TUTTI_PORTS",
          "TUTTI_TLS",
          "TUTTI_NATIVE",
          "TUTTI_SIMULATED_HOSTS",
          "TUTTI_TUNING",
          "TUTTI_TRACE",
          "TUTTI_NCCL",
          "CUDA_VISIBLE_DEVICES",
          "NCCL_NET",
          "NCCL_NET_PLUGIN",
          "FI_PROVIDER",
          "UCX_TLS",
          "UCX_NET_DEVICES");

  /** Nobody wants to wait a job's ten minutes to hear that a rank is missing. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** One for each of the short path, a single slice and many slices. None is a round number. */
  private static final int[] CHECKED_COUNTS = {3, 5_003, 1_000_003};

  private final Variables variables;
  private final Sheet sheet = new Sheet();

  Examination(Variables variables) {
    this.variables = variables;
  }

  /** Returns false if this rank has reported that a job would fail. */
  boolean run() throws IOException {
    boolean speaks = true;
    sheet.heading("Job");
    SHOWN.stream()
        .filter(variables::has)
        .forEach(name -> sheet.fact("setting", name + "=" + variables.get(name).orElseThrow()));
    try {
      Launch launch = Launch.detect(variables);
      sheet.fact(
          "launcher",
          launch.launcher() + (launch.evidence().isEmpty() ? "" : ", from " + launch.evidence()));
      Tutti.Builder job = Tutti.builder();
      try (Communicator comm =
          (variables.has("TUTTI_TIMEOUT") ? job : job.timeout(PATIENCE)).connect()) {
        examine(comm);
        speaks = comm.rank() == 0;
      }
    } catch (IllegalArgumentException e) {
      fail(e, "Correct the variable that the message names.");
    } catch (TuttiException e) {
      fail(
          e,
          "Do as the message says; docs/failures.md explains each kind. If ranks are missing, start them all, with the same settings.");
    }
    if (speaks) {
      System.out.print(sheet);
      System.out.flush();
    }
    // A silent rank that failed would have the launcher kill rank 0 before it has printed.
    return !speaks || !sheet.isFatal();
  }

  private void fail(RuntimeException cause, String cure) throws IOException {
    sheet.error(String.valueOf(cause.getMessage()), cure);
    sheet.heading("This host, " + Host.name());
    new HostCheck(sheet, "this host").run();
  }

  private void examine(Communicator comm) throws IOException {
    sheet.fact("ranks", comm.size());
    long wrong = comm.allReduce(countWrongSums(comm), ReduceOp.SUM);
    sheet.fact("all-reduce", wrong == 0 ? "correct" : wrong + " wrong elements");
    if (wrong > 0) {
      sheet.error(
          "An all-reduce gave " + wrong + " wrong elements.",
          "Try TUTTI_TRANSPORTS=tcp to tell a faulty fabric from faulty memory, and report it.");
    }
    greetAll(comm);
    describeHosts(comm);
    Preferences.of(variables)
        .tuning()
        .misfit(Hosts.scope(comm))
        .ifPresent(misfit -> sheet.warning(misfit, "Run tutti tune as you start this job."));
  }

  private static long countWrongSums(Communicator comm) {
    long ranks = comm.size();
    long wrong = 0;
    for (int count : CHECKED_COUNTS) {
      long[] values =
          LongStream.range(0, count).map(index -> index * (comm.rank() + 1) + 1).toArray();
      comm.allReduce(values, ReduceOp.SUM);
      wrong +=
          IntStream.range(0, count)
              .filter(index -> values[index] != index * ranks * (ranks + 1) / 2 + ranks)
              .count();
    }
    return wrong;
  }

  /** Has rank 0 use its path to every rank, which an all-reduce does not. */
  private static void greetAll(Communicator comm) {
    Span nothing = Span.of(new byte[0]);
    if (comm.rank() == 0) {
      for (int peer = 1; peer < comm.size(); peer++) {
        comm.sendReceive(nothing, peer, nothing, peer);
      }
    } else {
      comm.receive(nothing, 0, 0);
      comm.send(nothing, 0, 0);
    }
  }

  /** Each host's first rank describes it, and rank 0 adds how it reaches that host's ranks. */
  private void describeHosts(Communicator comm) throws IOException {
    int[] leaders =
        IntStream.range(0, comm.size()).map(rank -> comm.peer(rank).hostNumber()).toArray();
    byte[][] cores = comm.allGatherBytes(Host.cores().toByteArray());
    Sheet own = new Sheet();
    if (comm.localRank() == 0) {
      HostCheck check = new HostCheck(own, comm.peer(comm.rank()).host());
      check.run();
      check.placement(
          ranksLedBy(comm.rank(), leaders).stream()
              .mapToObj(rank -> BitSet.valueOf(cores[rank]))
              .toList());
    }
    // A host with a plugin that hangs is late, whatever TUTTI_TIMEOUT allows.
    byte[][] facts = comm.withTimeout(PATIENCE).allGatherBytes(own.facts().getBytes(UTF_8));
    byte[][] problems = comm.allGatherBytes(own.problems().getBytes(UTF_8));
    if (comm.rank() != 0) {
      return;
    }
    for (int leader : IntStream.of(leaders).distinct().toArray()) {
      BitSet ranks = ranksLedBy(leader, leaders);
      sheet.heading(
          "Host %s, rank%s %s"
              .formatted(
                  comm.peer(leader).host(),
                  ranks.cardinality() == 1 ? "" : "s",
                  Ranges.format(ranks, ",")));
      sheet.add(new String(facts[leader], UTF_8), new String(problems[leader], UTF_8));
      ranks.stream()
          .forEach(
              rank ->
                  sheet.fact("rank " + rank, describe(comm, rank, BitSet.valueOf(cores[rank]))));
    }
  }

  private static BitSet ranksLedBy(int leader, int[] leaders) {
    BitSet ranks = new BitSet();
    IntStream.range(leader, leaders.length)
        .filter(rank -> leaders[rank] == leader)
        .forEach(ranks::set);
    return ranks;
  }

  private static String describe(Communicator comm, int rank, BitSet cores) {
    Peer peer = comm.peer(rank);
    String path =
        ", reached from rank 0 by "
            + peer.transport()
            + (peer.address().isEmpty() ? "" : " at " + peer.address());
    return "pid %d, CPUs %s%s"
        .formatted(peer.pid(), Ranges.format(cores, ","), rank == 0 ? "" : path);
  }
}
