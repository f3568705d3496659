package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.List;

/**
 * Every rank sends its block to one rank of each other host, which passes it on there.
 *
 * <p>It takes two rounds, and a block crosses the network once for each other host, which is
 * optimal.
 */
record RailAllGather(Topology topology) implements Algorithm {
  @Override
  public String name() {
    return "rails";
  }

  @Override
  public void write(ScheduleBuilder s) {
    int home = topology.hostOf(s.rank());
    List<Operand> mates = new ArrayList<>();
    topology.ranksOn(home).stream()
        .filter(mate -> mate != s.rank())
        .forEach(mate -> mates.add(s.peer(mate)));
    List<Operand> counterparts = new ArrayList<>();
    for (int distance = 1; distance < topology.hosts(); distance++) {
      counterparts.add(
          s.peer(topology.counterpart(s.rank(), (home + distance) % topology.hosts())));
    }
    s.copy(s.in(0), counterparts);
    s.copy(s.in(0), s.out(s.rank()));
    s.fallBehind();
    for (int distance = 0; distance < topology.hosts(); distance++) {
      List<Integer> owners = topology.ranksOn(Math.floorMod(home - distance, topology.hosts()));
      // A batch has one block for each rank here, which all pass on before any waits for another's.
      for (int first = 0; first < owners.size(); first += mates.size() + 1) {
        passOn(s, owners.subList(first, Math.min(first + mates.size() + 1, owners.size())), mates);
      }
    }
  }

  private void passOn(ScheduleBuilder s, List<Integer> owners, List<Operand> mates) {
    int seat = topology.seatOf(s.rank());
    if (seat < owners.size()) {
      int owner = owners.get(seat);
      List<Operand> targets = new ArrayList<>(mates);
      if (owner != s.rank()) {
        targets.add(s.out(owner));
      }
      s.copy(owner == s.rank() ? s.in(0) : s.peer(owner), targets);
    }
    for (int owner : owners) {
      int relay = topology.counterpart(owner, topology.hostOf(s.rank()));
      if (relay != s.rank()) {
        s.copy(s.peer(relay), s.out(owner));
      }
    }
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.overlapped(1).withLocalRounds(1);
  }
}
