package dev.tutti.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.tutti.Communicator;
import dev.tutti.TuttiException;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.control.Board;
import dev.tutti.control.CallLog;
import dev.tutti.control.Roster;
import dev.tutti.control.Watchdog;
import dev.tutti.engine.CollectiveCalls;
import dev.tutti.engine.Engine;
import dev.tutti.engine.MessageCalls;
import dev.tutti.engine.Wiring;
import dev.tutti.memory.Neighbours;
import dev.tutti.os.Host;
import dev.tutti.transport.Lane;
import dev.tutti.transport.shm.SharedLinks;
import dev.tutti.tuning.CostModel;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One rank's end of a group: its memory, its engine, and where its members stand in the job. */
final class Group implements Roster {
  /** How long {@code close} waits for a peer that does nothing. */
  private static final long GRACE_NANOS = 5_000_000_000L;

  final int rank;
  final Engine engine;
  final CollectiveCalls collectives;
  final MessageCalls messages;
  final CostModel model;

  private final Job job;
  private final int[] jobRanks;
  private final int[] parentRanks;
  private final Arena arena;
  private final Board board;
  private final SharedLinks links;

  private Group(
      Job job, int rank, int[] jobRanks, int[] parentRanks, MemorySegment region, Arena arena) {
    this.job = job;
    this.rank = rank;
    this.jobRanks = jobRanks;
    this.parentRanks = parentRanks;
    this.arena = arena;
    int size = jobRanks.length;
    board = new Board(region, size);
    links = new SharedLinks(region.asSlice(Board.bytes(size)), rank, size, job.canMap(), arena);
    Settings settings = job.settings();
    model =
        new CostModel(
            settings.costs(),
            settings.rules(),
            size,
            job.ranksPerCore(),
            links.slotBytes(Lane.COLLECTIVES));
    Watchdog watchdog = new Watchdog(board, this, rank);
    boolean crowded = job.ranksPerCore() > 1;
    engine =
        new Engine(
            new Wiring(
                rank, size, links, neighbours(), model, watchdog, board.log(rank), crowded, arena));
    collectives = new CollectiveCalls(engine);
    messages = new MessageCalls(engine);
  }

  /**
   * Forms a group with the other ranks of a rendezvous.
   *
   * @param parentRanks null for the group of the whole job
   */
  @SuppressWarnings("MustBeClosedChecker") // The group keeps its arena.
  static Group form(Job job, Rendezvous members, int[] jobRanks, int @Nullable [] parentRanks)
      throws IOException {
    int size = jobRanks.length;
    Arena arena = Arena.ofShared();
    try {
      MemorySegment region =
          Region.share(members, Board.bytes(size) + SharedLinks.bytes(size), job.canMap(), arena);
      Group group =
          new Group(
              job,
              members.rank(),
              jobRanks,
              requireNonNullElse(parentRanks, jobRanks),
              region,
              arena);
      job.opened(group);
      return group;
    } catch (IOException | RuntimeException | Error e) {
      arena.close();
      throw e;
    }
  }

  private Neighbours neighbours() {
    Map<Integer, Neighbours.Neighbour> byRank = new HashMap<>();
    for (int peer = 0; peer < size(); peer++) {
      Member member = job.member(jobRanks[peer]);
      byRank.put(peer, new Neighbours.Neighbour(member.pid(), member.heapName()));
    }
    return new Neighbours(job.heap(), job.canMap(), job.canPull(), byRank);
  }

  /** Forms the group of some of this one's ranks, this rank among them. */
  Group subgroup(int[] ranks, long timeoutNanos) {
    int[] inJob = Arrays.stream(ranks).map(each -> jobRanks[each]).toArray();
    try {
      return form(job, new Caucus(this, ranks, timeoutNanos), inJob, ranks);
    } catch (IOException e) {
      throw new TuttiException("Rank " + rank + " cannot form a group: " + e, e);
    }
  }

  Communicator communicator() {
    return new GroupView(this, job.settings().timeout().toNanos());
  }

  Job job() {
    return job;
  }

  int[] parentRanks() {
    return parentRanks.clone();
  }

  void close(long timeoutNanos) {
    engine.close(
        Math.min(GRACE_NANOS, timeoutNanos),
        () -> {
          arena.close();
          job.closed(this);
        });
  }

  @Override
  public int size() {
    return jobRanks.length;
  }

  @Override
  public CallLog log(int peer) {
    return board.log(peer);
  }

  @Override
  public boolean hasEnded(int peer) {
    Member member = job.member(jobRanks[peer]);
    return member.pidSpace().equals(job.member(job.rank()).pidSpace())
        && Host.hasEnded(member.pid());
  }

  @Override
  public String name(int peer) {
    Member member = job.member(jobRanks[peer]);
    String inJob = jobRanks[peer] == peer ? "" : "number " + jobRanks[peer] + " of the job, ";
    return "rank %d (%s%s, pid %d)".formatted(peer, inJob, member.host(), member.pid());
  }

  @Override
  public void alert() {
    links.ringAll();
  }
}
