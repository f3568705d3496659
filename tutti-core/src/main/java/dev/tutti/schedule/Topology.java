package dev.tutti.schedule;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Which host each rank of a group is on, and which rack each host is in. Hosts are numbered so that
 * those of a rack, and racks under one switch, are consecutive.
 */
public final class Topology {
  private final List<List<Integer>> ranksByHost;
  private final int[] rackOfHost;
  private final int[] hostOf;
  private final int[] seatOf;
  private int widestHost;
  private int narrowestHost = Integer.MAX_VALUE;

  private Topology(List<List<Integer>> ranksByHost, int[] rackOfHost, int ranks) {
    this.ranksByHost = ranksByHost;
    this.rackOfHost = rackOfHost;
    hostOf = new int[ranks];
    seatOf = new int[ranks];
    for (int host = 0; host < hosts(); host++) {
      widestHost = Math.max(widestHost, ranksOn(host).size());
      narrowestHost = Math.min(narrowestHost, ranksOn(host).size());
      for (int seat = 0; seat < ranksOn(host).size(); seat++) {
        hostOf[ranksOn(host).get(seat)] = host;
        seatOf[ranksOn(host).get(seat)] = seat;
      }
    }
  }

  public static Topology oneHost(int ranks) {
    return of(new int[ranks], _ -> "");
  }

  /**
   * Makes one.
   *
   * @param hosts for each rank, any number that stands for its host
   * @param racks the name of the rack for each of those numbers
   */
  public static Topology of(int[] hosts, IntFunction<String> racks) {
    Map<Integer, List<Integer>> members = new LinkedHashMap<>();
    for (int rank = 0; rank < hosts.length; rank++) {
      members.computeIfAbsent(hosts[rank], _ -> new ArrayList<>()).add(rank);
    }
    List<Integer> ordered = new ArrayList<>(members.keySet());
    ordered.sort(Comparator.comparing(racks::apply));
    List<List<Integer>> ranksByHost = new ArrayList<>();
    int[] rackOfHost = new int[ordered.size()];
    for (int host = 0; host < ordered.size(); host++) {
      ranksByHost.add(List.copyOf(requireNonNull(members.get(ordered.get(host)))));
      if (host > 0) {
        boolean sameRack =
            racks.apply(ordered.get(host)).equals(racks.apply(ordered.get(host - 1)));
        rackOfHost[host] = rackOfHost[host - 1] + (sameRack ? 0 : 1);
      }
    }
    return new Topology(ranksByHost, rackOfHost, hosts.length);
  }

  public int ranks() {
    return hostOf.length;
  }

  public int hosts() {
    return ranksByHost.size();
  }

  public int racks() {
    return rackOfHost[hosts() - 1] + 1;
  }

  public int hostOf(int rank) {
    return hostOf[rank];
  }

  public int rackOf(int rank) {
    return rackOfHost[hostOf[rank]];
  }

  /** Returns a rank's number among those of its host. */
  public int seatOf(int rank) {
    return seatOf[rank];
  }

  /** Returns a host's ranks, in order. */
  public List<Integer> ranksOn(int host) {
    return ranksByHost.get(host);
  }

  /** Returns the most ranks on any host. */
  public int widestHost() {
    return widestHost;
  }

  /** Returns the fewest ranks on any host. */
  public int narrowestHost() {
    return narrowestHost;
  }

  /** Returns the rank that stands in for another on a host. On its own host that is itself. */
  public int counterpart(int rank, int host) {
    return ranksOn(host).get(seatOf[rank] % ranksOn(host).size());
  }

  public int counterpartOnNextHost(int rank) {
    return counterpart(rank, (hostOf[rank] + 1) % hosts());
  }
}
