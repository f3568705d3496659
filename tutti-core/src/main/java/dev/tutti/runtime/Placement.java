package dev.tutti.runtime;

import dev.tutti.schedule.Topology;
import dev.tutti.transport.Lane;
import dev.tutti.transport.shm.SharedLinks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Where a group's members are, as one of them sees it. Its <em>neighbours</em> are those that it
 * shares memory with, itself included, and their <em>seats</em> are their numbers among themselves.
 */
final class Placement {
  final int rank;
  final Topology topology;

  private final Job job;
  private final int[] jobRanks;
  private final Map<Integer, Integer> ranksByJobRank = new HashMap<>();

  Placement(Job job, int rank, int[] jobRanks) {
    this.job = job;
    this.rank = rank;
    this.jobRanks = jobRanks;
    topology = job.topologyOf(jobRanks);
    for (int each = 0; each < jobRanks.length; each++) {
      ranksByJobRank.put(jobRanks[each], each);
    }
  }

  int size() {
    return jobRanks.length;
  }

  int inJob(int member) {
    return jobRanks[member];
  }

  /** Returns the member that has a rank in the job, or -1. */
  int fromJob(int jobRank) {
    return ranksByJobRank.getOrDefault(jobRank, -1);
  }

  Member member(int member) {
    return job.member(jobRanks[member]);
  }

  List<Integer> neighbours() {
    return topology.ranksOn(topology.hostOf(rank));
  }

  boolean isNeighbour(int member) {
    return topology.hostOf(member) == topology.hostOf(rank);
  }

  int seat(int member) {
    return topology.seatOf(member);
  }

  /** Returns the members on this host, even if the settings keep them from sharing memory. */
  List<Integer> onThisHost() {
    int leader = job.locality().leaderOf(jobRanks[rank]);
    return IntStream.range(0, size())
        .filter(each -> job.locality().leaderOf(jobRanks[each]) == leader)
        .boxed()
        .toList();
  }

  /** Returns the longest message that every pair of members has room for. */
  int slotBytes(Lane lane) {
    int widestHost = topology.widestHost();
    int bytes = topology.hosts() == 1 ? Integer.MAX_VALUE : job.node().slotBytesFor(size());
    boolean usesSharedMemory = lane == Lane.MESSAGES || widestHost > 1 || topology.hosts() == 1;
    return usesSharedMemory ? Math.min(bytes, SharedLinks.slotBytes(lane, widestHost)) : bytes;
  }

  /** Returns the same between hosts. Only collectives relay, and so need one size everywhere. */
  int remoteSlotBytes(Lane lane) {
    return lane == Lane.COLLECTIVES ? slotBytes(lane) : job.node().slotBytesFor(size());
  }
}
