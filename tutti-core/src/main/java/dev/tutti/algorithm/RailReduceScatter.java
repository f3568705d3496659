package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.List;

/**
 * For each block, one rank of each host sums that host's inputs and sends the sum to the block's
 * owner. It is {@link RailAllGather} backwards.
 *
 * <p>It takes two rounds, and a block crosses the network once for each other host, which is
 * optimal.
 */
record RailReduceScatter(Topology topology) implements Algorithm {
  @Override
  public String name() {
    return "rails";
  }

  @Override
  public void write(ScheduleBuilder s) {
    int home = topology.hostOf(s.rank());
    int seats = topology.ranksOn(home).size();
    for (int distance = 1; distance <= topology.hosts(); distance++) {
      List<Integer> owners = topology.ranksOn((home + distance) % topology.hosts());
      s.lagBy(distance == topology.hosts() ? 1 : 0);
      for (int first = 0; first < owners.size(); first += seats) {
        sum(s, owners.subList(first, Math.min(first + seats, owners.size())));
      }
    }
  }

  /** Sums a batch of blocks, at most one for each rank of this host. */
  private void sum(ScheduleBuilder s, List<Integer> owners) {
    int home = topology.hostOf(s.rank());
    for (int owner : owners) {
      if (topology.counterpart(owner, home) != s.rank()) {
        s.copy(s.in(owner), s.peer(topology.counterpart(owner, home)));
      }
    }
    if (topology.seatOf(s.rank()) >= owners.size()) {
      return;
    }
    int owner = owners.get(topology.seatOf(s.rank()));
    List<Operand> sources = new ArrayList<>();
    for (int mate : topology.ranksOn(home)) {
      sources.add(mate == s.rank() ? s.in(owner) : s.peer(mate));
    }
    if (owner != s.rank()) {
      s.reduce(sources, s.term(owner, sources.size() > 1));
      return;
    }
    for (int host = 0; host < topology.hosts(); host++) {
      if (host != home) {
        sources.add(s.term(topology.counterpart(owner, host), topology.ranksOn(host).size() > 1));
      }
    }
    s.reduce(sources, s.out(0));
  }

  @Override
  public Order order() {
    return Order.ANY;
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.overlapped(1).withLocalRounds(1);
  }
}
