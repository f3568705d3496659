package dev.tutti.simulation;

import dev.tutti.config.Variables;
import dev.tutti.control.Ballot;
import dev.tutti.control.Board;
import dev.tutti.control.CallLog;
import dev.tutti.control.RemoteMembers;
import dev.tutti.control.Roster;
import dev.tutti.control.Watchdog;
import dev.tutti.device.DeviceSettings;
import dev.tutti.device.LaunchOrder;
import dev.tutti.engine.CollectiveCalls;
import dev.tutti.engine.Engine;
import dev.tutti.engine.MessageCalls;
import dev.tutti.engine.Wiring;
import dev.tutti.memory.Neighbours;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One rank's end of a group: the real engine and control, wired to the simulated system as the
 * runtime's {@code Group} and {@code GroupRoster} wire them to the real one.
 */
final class Member implements Roster, RemoteMembers.Post {
  final Machine machine;
  final Venue venue;
  final int rank;
  final Engine engine;
  final CollectiveCalls collectives;
  final MessageCalls messages;
  final RemoteMembers remote;
  final MemberLinks links;

  private final Node node;
  private final Board board;
  private final Watchdog watchdog;
  private final List<Integer> neighbours;
  private final int contact;
  private boolean closed;

  Member(Machine machine, Venue venue) {
    this.machine = machine;
    this.venue = venue;
    node = machine.node;
    rank = venue.fromJob(machine.jobRank);
    neighbours = venue.topology.ranksOn(venue.topology.hostOf(rank));
    contact = venue.topology.counterpartOnNextHost(rank);
    board = venue.board(rank);
    remote = new RemoteMembers(board, this, this::ringNeighbours);
    watchdog = new Watchdog(board, this, rank, () -> {});
    links = new MemberLinks(this);
    World world = machine.world;
    engine =
        new Engine(
            new Wiring(
                rank,
                size(),
                links,
                lenders(),
                venue,
                watchdog,
                board.ownLog(),
                world.scenario.crowded,
                world.arena,
                new DeviceSettings(new Variables(Map.of()), false, new LaunchOrder()),
                null));
    collectives = new CollectiveCalls(engine);
    messages = new MessageCalls(engine);
    venue.members.add(this);
    node.open(this);
    if (!isNeighbour(contact)) {
      node.connection(venue.inJob(contact));
    }
  }

  private Neighbours lenders() {
    Map<Integer, Neighbours.Neighbour> byRank = new HashMap<>();
    for (int peer : neighbours) {
      byRank.put(
          peer, new Neighbours.Neighbour(venue.inJob(peer), venue.machine(peer).heap.name()));
    }
    return new Neighbours(machine.heap, !machine.heap.name().isEmpty(), true, byRank);
  }

  /** Returns how many collectives it has begun. */
  long calls() {
    return board.ownLog().appended();
  }

  void abort(Throwable cause) {
    if (!closed) {
      engine.abort(cause);
    }
  }

  void close() {
    engine.close(Scenario.TIMEOUT_NANOS, this::disconnect);
  }

  void disconnect() {
    closed = true;
    node.forget(this);
  }

  boolean isClosed() {
    return closed;
  }

  boolean isNeighbour(int peer) {
    return venue.topology.hostOf(peer) == venue.topology.hostOf(rank);
  }

  private void ringNeighbours() {
    neighbours.forEach(peer -> venue.doorbell(peer).ring());
  }

  private int[] remotes(IntStream ranks) {
    return ranks.filter(peer -> !isNeighbour(peer)).toArray();
  }

  void onLoss(int jobRank) {
    int peer = venue.fromJob(jobRank);
    if (peer >= 0 && fate(peer, true) == Fate.DIED) {
      watchdog.noteDeath(peer);
    }
    links.doorbell().ring();
  }

  @Override
  public int size() {
    return venue.topology.ranks();
  }

  @Override
  public CallLog log(int peer) {
    return isNeighbour(peer) ? board.log(venue.topology.seatOf(peer)) : remote.log(peer);
  }

  @Override
  public Fate fate(int peer, boolean thorough) {
    Fate end = thorough ? endOf(peer) : Fate.PRESENT;
    if (log(peer).isClosed()) {
      return Fate.CLOSED;
    }
    return remote.hasLeft(peer) ? Fate.UNREACHABLE : end;
  }

  private Fate endOf(int peer) {
    if (!isNeighbour(peer)) {
      return node.fate(venue.inJob(peer));
    }
    return venue.machine(peer).hasEnded() ? Fate.DIED : Fate.PRESENT;
  }

  @Override
  public void inquire(int peer) {
    if (!isNeighbour(peer)) {
      remote.inquire(peer);
    }
  }

  @Override
  public void consult(int[] ranks, long patienceNanos) {
    remote.consult(
        remotes(Arrays.stream(ranks)), peer -> endOf(peer) != Fate.PRESENT, patienceNanos);
  }

  @Override
  public boolean isSilent(int peer) {
    Machine other = venue.machine(peer);
    return isNeighbour(peer) ? other.runs() && other.stoppedNanos() > 0 : remote.owesAnswer(peer);
  }

  @Override
  public boolean isInTouch(int peer) {
    return isNeighbour(peer)
        || peer == contact
        || remote.hasLeft(peer)
        || node.isConnected(venue.inJob(peer));
  }

  @Override
  public String name(int peer) {
    return "rank " + peer;
  }

  @Override
  public Ballot ballot(int peer) {
    return isNeighbour(peer) ? board.ballot(venue.topology.seatOf(peer)) : remote.ballot(peer);
  }

  @Override
  public void cast(Ballot ballot) {
    machine.world.note(this, ballot);
    board.cast(ballot);
    remote.cast(ballot, remotes(IntStream.range(0, size())));
  }

  @Override
  public void announceFailure() {
    ringNeighbours();
    remote.announceFailure();
  }

  @Override
  public void announceLeaving() {
    ringNeighbours();
    if (neighbours.size() < size()) {
      remote.announceLeaving();
    }
  }

  @Override
  public int[] contacts() {
    return remotes(IntStream.range(0, size()).filter(this::isInTouch));
  }

  @Override
  public void signal(int peer, byte[] payload) {
    node.send(venue.inJob(peer), Packet.control(Packet.Type.SIGNAL, venue.id, payload));
  }

  @Override
  public void sayFarewell(int peer, byte[] payload) {
    node.send(venue.inJob(peer), Packet.control(Packet.Type.FAREWELL, venue.id, payload));
  }

  @Override
  public String toString() {
    return "rank " + rank + " of " + venue;
  }
}
