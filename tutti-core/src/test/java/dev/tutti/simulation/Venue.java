package dev.tutti.simulation;

import dev.tutti.Collective;
import dev.tutti.algorithm.Algorithms;
import dev.tutti.control.Board;
import dev.tutti.control.CallLog;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Selector;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Topology;
import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Lane;
import dev.tutti.transport.shm.TinyRings;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a group's members share: their places, each host's memory, and a choice of algorithms. */
final class Venue implements Selector {
  private static final int MIN_SLICE_BYTES = 16;

  final long id;
  final Venue parent;
  final Topology topology;
  final List<Member> members = new ArrayList<>();

  private final World world;
  private final Scenario scenario;
  private final int[] jobRanks;
  private final TinyRings rings;
  private final MemorySegment[] boards;
  private final Doorbell[] doorbells;
  private final Map<Integer, MemorySegment> ringsByPair = new HashMap<>();
  private final Map<Collective, List<Algorithm>> algorithms = new EnumMap<>(Collective.class);

  Venue(World world, long id, int[] jobRanks, Venue parent) {
    this.world = world;
    this.id = id;
    this.jobRanks = jobRanks;
    this.parent = parent;
    scenario = world.scenario;
    rings = new TinyRings(scenario.slots, scenario.slotBytes);
    topology =
        Topology.of(Arrays.stream(jobRanks).map(rank -> scenario.hosts[rank]).toArray(), _ -> "");
    boards = new MemorySegment[topology.hosts()];
    Arrays.setAll(boards, host -> allocate(Board.bytes(topology.ranksOn(host).size())));
    doorbells = new Doorbell[jobRanks.length];
    Arrays.setAll(doorbells, _ -> new Doorbell(allocate(Doorbell.BYTES), scenario.futex));
  }

  private MemorySegment allocate(long bytes) {
    return world.arena.allocate(bytes, Doorbell.BYTES);
  }

  int inJob(int rank) {
    return jobRanks[rank];
  }

  /** Returns a process's rank, or a negative number if it is no member. */
  int fromJob(int jobRank) {
    return Arrays.binarySearch(jobRanks, jobRank);
  }

  Machine machine(int rank) {
    return world.machines.get(jobRanks[rank]);
  }

  Board board(int rank) {
    int host = topology.hostOf(rank);
    return new Board(boards[host], topology.seatOf(rank), topology.ranksOn(host).size());
  }

  Doorbell doorbell(int rank) {
    return doorbells[rank];
  }

  /** Makes a rank's end of its ring with a neighbour. */
  Channel ring(Lane lane, int rank, int peer) {
    int pair = (lane.ordinal() << 16) + (Math.min(rank, peer) << 8) + Math.max(rank, peer);
    MemorySegment memory = ringsByPair.computeIfAbsent(pair, _ -> allocate(rings.bytes()));
    return rings.end(memory, rank, peer, doorbells[peer]);
  }

  /** Returns how many calls every member has begun. */
  long fewestCalls() {
    return members.stream().mapToLong(Member::calls).min().orElseThrow();
  }

  /** Picks any that fits, and another for each size, so that a wrong count changes the pattern. */
  @Override
  public Algorithm select(Collective collective, long blockBytes, boolean fussy) {
    List<Algorithm> fitting = algorithms.computeIfAbsent(collective, this::fitting);

    long size = Shape.of(collective).sizesAreCommon() ? blockBytes : 0;
    return fitting.get(Math.floorMod(CallLog.fold(scenario.algorithmSeed, size), fitting.size()));
  }

  private List<Algorithm> fitting(Collective collective) {
    List<Algorithm> all =
        topology.hosts() == 1 ? Algorithms.of(collective) : Algorithms.all(topology, collective);
    return all.stream()
        .filter(each -> scenario.slotBytes / each.widestMessage(jobRanks.length) >= MIN_SLICE_BYTES)
        .toList();
  }

  @Override
  public String toString() {
    return "group " + id + " " + Arrays.toString(jobRanks);
  }
}
