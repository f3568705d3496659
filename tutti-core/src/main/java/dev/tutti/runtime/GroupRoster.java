package dev.tutti.runtime;

import static java.util.Objects.requireNonNull;

import dev.tutti.control.Board;
import dev.tutti.control.CallLog;
import dev.tutti.control.RemoteMembers;
import dev.tutti.control.Roster;
import dev.tutti.os.Host;
import dev.tutti.transport.shm.SharedLinks;
import dev.tutti.transport.tcp.TcpGroup;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** News of a group's members: neighbours' from the board, and the others' over the network. */
final class GroupRoster implements Roster, RemoteMembers.Post, TcpGroup.Listener {
  private final Placement placement;
  private final Board board;
  private final SharedLinks shared;
  private final RemoteMembers remote;
  private volatile @Nullable TcpGroup network;

  GroupRoster(Placement placement, Board board, SharedLinks shared) {
    this.placement = placement;
    this.board = board;
    this.shared = shared;
    remote = new RemoteMembers(board, this, shared::ringAll);
  }

  /** Takes the network, and connects to the next host so that news can get round them all. */
  void attach(TcpGroup opened) {
    network = opened;
    opened.connect(placement.inJob(contact()));
  }

  private int contact() {
    return placement.topology.counterpartOnNextHost(placement.rank);
  }

  private TcpGroup network() {
    return requireNonNull(network);
  }

  @Override
  public int size() {
    return placement.size();
  }

  @Override
  public CallLog log(int rank) {
    return placement.isNeighbour(rank) ? board.log(placement.seat(rank)) : remote.log(rank);
  }

  @Override
  public Fate fate(int rank, boolean thorough) {
    if (log(rank).isClosed()) {
      return Fate.CLOSED;
    }
    if (placement.isNeighbour(rank)) {
      Member member = placement.member(rank);
      boolean visible =
          member.place().processes().equals(placement.member(placement.rank).place().processes());
      return thorough && visible && Host.hasEnded(member.pid()) ? Fate.DIED : Fate.PRESENT;
    }
    // A lost connection waits for a thorough look, so that news of an earlier cause can come first.
    TcpGroup.Loss loss = thorough ? network().loss(placement.inJob(rank)) : null;
    if (loss != null && loss.died() && !remote.hasLeft(rank)) {
      return Fate.DIED;
    }
    return loss != null || remote.hasLeft(rank) ? Fate.UNREACHABLE : Fate.PRESENT;
  }

  @Override
  public void inquire(int rank) {
    if (!placement.isNeighbour(rank)) {
      remote.inquire(rank);
    }
  }

  @Override
  public void consult(int... ranks) {
    int[] far = Arrays.stream(ranks).filter(rank -> !placement.isNeighbour(rank)).toArray();
    remote.consult(far, rank -> network().loss(placement.inJob(rank)) != null);
  }

  @Override
  public boolean isInTouch(int rank) {
    return placement.isNeighbour(rank)
        || rank == contact()
        || remote.hasLeft(rank)
        || network().isConnected(placement.inJob(rank));
  }

  @Override
  public String name(int rank) {
    Member member = placement.member(rank);
    String inJob =
        placement.inJob(rank) == rank ? "" : "number " + placement.inJob(rank) + " of the job, ";
    TcpGroup.Loss loss = placement.isNeighbour(rank) ? null : network().loss(placement.inJob(rank));
    return "rank %d (%s%s, pid %d%s)"
        .formatted(
            rank, inJob, member.host(), member.pid(), loss == null ? "" : "; " + loss.detail());
  }

  @Override
  public void announceFailure() {
    shared.ringAll();
    remote.announceFailure();
  }

  @Override
  public void announceLeaving() {
    shared.ringAll();
    if (network != null) {
      // No driver reads the sockets from here on.
      network.listenInBackground();
      remote.announceLeaving();
    }
  }

  @Override
  public int[] contacts() {
    return IntStream.range(0, size())
        .filter(rank -> !placement.isNeighbour(rank) && isInTouch(rank))
        .toArray();
  }

  @Override
  public void signal(int rank, byte[] payload) {
    network().signal(placement.inJob(rank), payload);
  }

  @Override
  public void sayFarewell(int rank, byte[] payload) {
    network().sayFarewell(placement.inJob(rank), payload);
  }

  @Override
  public void onSignal(int jobRank, byte[] payload) {
    remote.onSignal(placement.fromJob(jobRank), payload);
  }

  @Override
  public void onFarewell(int jobRank, byte[] payload) {
    remote.onFarewell(placement.fromJob(jobRank), payload);
  }
}
