package dev.tutti.runtime;

import dev.tutti.Communicator;
import dev.tutti.Peer;
import dev.tutti.TuttiException;
import dev.tutti.control.Board;
import dev.tutti.control.Watchdog;
import dev.tutti.engine.CollectiveCalls;
import dev.tutti.engine.Engine;
import dev.tutti.engine.MessageCalls;
import dev.tutti.engine.Wiring;
import dev.tutti.memory.Neighbours;
import dev.tutti.net.Transport;
import dev.tutti.trace.CallName;
import dev.tutti.trace.Jmx;
import dev.tutti.trace.Monitor;
import dev.tutti.trace.Tracer;
import dev.tutti.transport.Lane;
import dev.tutti.transport.Links;
import dev.tutti.transport.remote.RemoteGroup;
import dev.tutti.transport.shm.SharedLinks;
import dev.tutti.tuning.CostModel;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One rank's end of a group: its memory, its channels and its engine. */
final class Group {
  /** How long {@code close} waits for a peer that does nothing. */
  private static final long GRACE_NANOS = 5_000_000_000L;

  final int rank;
  final List<Integer> localRanks;
  final Engine engine;
  final CollectiveCalls collectives;
  final MessageCalls messages;
  final CostModel model;
  final GroupRoster roster;
  final Watchdog watchdog;
  final @Nullable Tracer tracer;

  private final Job job;
  private final Placement placement;
  private final int[] parentRanks;
  private final Arena arena;

  private final long id;
  private final @Nullable RemoteGroup network;
  private @Nullable Runnable withdrawFromJmx;

  /**
   * Wires a group up.
   *
   * @param id what all members call it on the network
   * @param region the memory that this rank shares with its neighbours
   */
  Group(
      Job job, Placement placement, int[] parentRanks, long id, MemorySegment region, Arena arena) {
    this.job = job;
    this.placement = placement;
    this.parentRanks = parentRanks;
    this.arena = arena;
    this.id = id;
    rank = placement.rank;
    localRanks = placement.onThisHost();
    int seats = placement.neighbours().size();
    Board board = new Board(region, placement.seat(rank), seats);
    SharedLinks shared =
        new SharedLinks(
            region.asSlice(Board.bytes(seats)), placement.seat(rank), seats, job.canMap(), arena);
    roster = new GroupRoster(job, placement, board, shared);
    watchdog = new Watchdog(board, roster, rank, this::publishToJmx);
    network =
        seats == size()
            ? null
            : job.node().open(id, placement::remoteSlotBytes, shared.doorbell(), roster);
    if (network != null) {
      roster.attach(network, watchdog::noteDeath);
    }
    Links links = new GroupLinks(placement, shared, network);
    model =
        new CostModel(
            job.settings().preferences(),
            placement.topology,
            job.ranksPerCore(),
            links.slotBytes(Lane.COLLECTIVES));
    Monitor monitor = job.monitor;
    tracer = monitor == null ? null : monitor.open(id, rank, size(), placement.neighbours());
    engine =
        new Engine(
            new Wiring(
                rank,
                size(),
                links,
                neighbours(),
                model,
                watchdog,
                board.ownLog(),
                job.isCrowded(),
                arena,
                job.deviceSettings(),
                tracer));
    collectives = new CollectiveCalls(engine);
    messages = new MessageCalls(engine);
  }

  /** Returns the size of the region that a number of neighbours share. */
  static long regionBytes(int seats) {
    return Board.bytes(seats) + SharedLinks.bytes(seats);
  }

  private Neighbours neighbours() {
    Map<Integer, Neighbours.Neighbour> byRank = new HashMap<>();
    for (int peer : placement.neighbours()) {
      Member member = placement.member(peer);
      byRank.put(peer, new Neighbours.Neighbour(member.pid(), member.heapName()));
    }
    return new Neighbours(job.heap(), job.canMap(), job.canPull(), byRank);
  }

  /** Forms the group of some of this one's ranks, this rank among them. */
  Group subgroup(int[] ranks, long timeoutNanos) {
    try {
      return formationOf(ranks).form(new Caucus(this, ranks, timeoutNanos));
    } catch (IOException e) {
      throw new TuttiException("Rank " + rank + " cannot form a group: " + e, e);
    }
  }

  Formation formationOf(int[] ranks) {
    int place = Arrays.stream(ranks).boxed().toList().indexOf(rank);
    return new Formation(job, place, Arrays.stream(ranks).map(placement::inJob).toArray(), ranks);
  }

  private void publishToJmx() {
    if (withdrawFromJmx == null && Monitor.hasModule("java.management")) {
      withdrawFromJmx = Jmx.publish("StuckGroup", id, rank, new StuckGroup(watchdog::flightRecord));
    }
  }

  Communicator communicator() {
    return new GroupView(this, job.settings().timeout().toNanos());
  }

  Job job() {
    return job;
  }

  int size() {
    return placement.size();
  }

  String name(int member) {
    return roster.name(member);
  }

  Peer peer(int peer) {
    Member member = placement.member(peer);
    boolean near = placement.isNeighbour(peer);
    return new Peer(
        member.host(),
        job.locality().leaderOf(placement.inJob(peer)),
        member.pid(),
        (near ? Transport.SHM : job.settings().betweenHosts()).toString(),
        near ? "" : job.node().addressOf(placement.inJob(peer)));
  }

  int[] parentRanks() {
    return parentRanks.clone();
  }

  void close(long timeoutNanos) {
    if (tracer == null || engine.isClosed()) {
      leave(timeoutNanos);
      return;
    }
    try {
      GroupTracing.record(
          this,
          CallName.CLOSE,
          () -> {
            leave(timeoutNanos);
            return this;
          });
    } finally {
      if (engine.isClosed()) {
        tracer.close();
      }
    }
  }

  private void leave(long timeoutNanos) {
    long graceNanos = Math.min(GRACE_NANOS, timeoutNanos);
    engine.close(
        graceNanos,
        () -> {
          Optional.ofNullable(withdrawFromJmx).ifPresent(Runnable::run);
          disconnect();
          arena.close();
          job.closed(this, graceNanos);
        });
  }

  /** Undoes a group that was never used. */
  void discard() {
    disconnect();
    if (tracer != null) {
      tracer.close();
    }
  }

  /** Stops the network from touching the group's memory. */
  private void disconnect() {
    if (network != null) {
      network.close();
    }
  }
}
