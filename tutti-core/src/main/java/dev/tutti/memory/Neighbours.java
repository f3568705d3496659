package dev.tutti.memory;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.util.Map;

/**
 * The members of a group that share this rank's host, and how they can reach each other's memory.
 *
 * @param heap this rank's own
 * @param canMap whether they can map each other's heaps
 * @param canPull whether the kernel will copy from any of their addresses
 */
public record Neighbours(
    SharedHeap heap, boolean canMap, boolean canPull, Map<Integer, Neighbour> byRank) {

  /** Where one of them keeps its memory. */
  public record Neighbour(long pid, String heapName) {}

  public boolean includes(int rank) {
    return byRank.containsKey(rank);
  }

  public PeerMemory open(int rank, Arena arena) {
    Neighbour neighbour = requireNonNull(byRank.get(rank));
    return new PeerMemory(neighbour.pid(), neighbour.heapName(), arena);
  }
}
