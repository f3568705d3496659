package dev.tutti.runtime;

import static java.util.Objects.requireNonNull;

import dev.tutti.control.Ballot;
import dev.tutti.control.Board;
import dev.tutti.control.CallLog;
import dev.tutti.control.RemoteMembers;
import dev.tutti.control.Roster;
import dev.tutti.os.Processes;
import dev.tutti.transport.remote.RemoteGroup;
import dev.tutti.transport.shm.SharedLinks;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** News of a group's members: neighbours' from the board, and the others' over the network. */
final class GroupRoster implements Roster, RemoteMembers.Post, RemoteGroup.Listener {
  private final Job job;
  private final Placement placement;
  private final Board board;
  private final SharedLinks shared;
  private final RemoteMembers remote;
  private volatile @Nullable RemoteGroup network;
  private volatile IntConsumer onDeath = _ -> {};

  GroupRoster(Job job, Placement placement, Board board, SharedLinks shared) {
    this.job = job;
    this.placement = placement;
    this.board = board;
    this.shared = shared;
    remote = new RemoteMembers(board, this, shared::ringAll);
  }

  /** Takes the network, and connects to the next host so that news can get round them all. */
  void attach(RemoteGroup opened, IntConsumer deathListener) {
    network = opened;
    onDeath = deathListener;
    opened.connect(placement.inJob(contact()));
  }

  private int contact() {
    return placement.topology.counterpartOnNextHost(placement.rank);
  }

  private RemoteGroup network() {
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
    // A process closes before it ends, so its end must be looked at first.
    Fate end = thorough ? endOf(rank) : Fate.PRESENT;
    if (log(rank).isClosed()) {
      return Fate.CLOSED;
    }
    return remote.hasLeft(rank) ? Fate.UNREACHABLE : end;
  }

  private Fate endOf(int rank) {
    if (!placement.isNeighbour(rank)) {
      RemoteGroup.Loss loss = network().loss(placement.inJob(rank));
      return loss == null
          ? Fate.PRESENT
          : switch (loss.kind()) {
            case CRASH -> Fate.DIED;
            case GOODBYE -> Fate.EXITED;
            case SILENCE -> Fate.UNREACHABLE;
          };
    }
    if (isVisible(rank)
        ? !Processes.hasEnded(placement.member(rank).pid())
        : !job.locality().isVacant(placement.inJob(rank))) {
      return Fate.PRESENT;
    }
    return log(rank).isExiting() ? Fate.EXITED : Fate.DIED;
  }

  @Override
  public @Nullable Ballot ballot(int rank) {
    return placement.isNeighbour(rank) ? board.ballot(placement.seat(rank)) : remote.ballot(rank);
  }

  @Override
  public void cast(Ballot ballot) {
    board.cast(ballot);
    if (network != null) {
      network.listenInBackground();
      remote.cast(
          ballot,
          IntStream.range(0, size()).filter(rank -> !placement.isNeighbour(rank)).toArray());
    }
  }

  void announceExit() {
    try {
      board.ownLog().markExiting();
    } catch (IllegalStateException closedMeanwhile) {
      // Then its peers know.
    }
  }

  @Override
  public void inquire(int rank) {
    if (!placement.isNeighbour(rank)) {
      remote.inquire(rank);
    }
  }

  @Override
  public void consult(int[] ranks, long patienceNanos) {
    int[] far = Arrays.stream(ranks).filter(rank -> !placement.isNeighbour(rank)).toArray();
    remote.consult(far, rank -> network().loss(placement.inJob(rank)) != null, patienceNanos);
  }

  @Override
  public boolean isSilent(int rank) {
    if (!placement.isNeighbour(rank)) {
      return remote.owesAnswer(rank);
    }
    return isVisible(rank) && Processes.isStopped(placement.member(rank).pid());
  }

  private boolean isVisible(int rank) {
    return placement
        .member(rank)
        .place()
        .processes()
        .equals(placement.member(placement.rank).place().processes());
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
    RemoteGroup.Loss loss =
        placement.isNeighbour(rank) ? null : network().loss(placement.inJob(rank));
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
  public void onLoss(int jobRank) {
    int rank = placement.fromJob(jobRank);
    if (rank >= 0 && network != null && fate(rank, true) == Fate.DIED) {
      onDeath.accept(rank);
    }
  }

  @Override
  public void onFarewell(int jobRank, byte[] payload) {
    remote.onFarewell(placement.fromJob(jobRank), payload);
  }
}
