package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.Operand.Area;
import dev.tutti.schedule.Operand.Block;
import dev.tutti.schedule.Operand.Peer;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Step;
import dev.tutti.schedule.Timing;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Runs another all-reduce among hosts, as if each were one rank. A host's input is the sum of its
 * ranks', made as it is needed, and its output goes to all of them as it is made.
 *
 * <p>The span is cut into <em>rails</em>, and the rank in seat k of each host runs rail k. With one
 * rail the hosts' leaders do it all, which suits short spans; with more, the ranks share the work.
 * Either way a host sends what one rank of the other algorithm would.
 */
record HostAllReduce(String name, Algorithm amongHosts, Topology topology, int rails)
    implements Algorithm {
  static HostAllReduce byLeaders(Algorithm amongHosts, Topology topology) {
    return new HostAllReduce("leaders-" + amongHosts.name(), amongHosts, topology, 1);
  }

  static HostAllReduce onRails(Algorithm amongHosts, Topology topology) {
    return new HostAllReduce(
        "rails-" + amongHosts.name(), amongHosts, topology, topology.narrowestHost());
  }

  /** All of a host's ranks walk through its steps together, so their messages keep one order. */
  @Override
  public void write(ScheduleBuilder s) {
    List<Integer> mates = topology.ranksOn(topology.hostOf(s.rank()));
    int seat = topology.seatOf(s.rank());
    ScheduleBuilder host =
        s.nested(topology.hostOf(s.rank()), topology.hosts(), topology.widestHost() > 1);
    amongHosts.write(host);
    List<Step> steps = host.build().steps();
    for (Step step : mates.size() > 1 ? readingInputOnce(steps) : steps) {
      s.lagBy(step.lag());
      forOtherRails(
          step.sources(),
          Area.IN,
          seat,
          (rail, block) -> s.copy(s.in(block), s.peer(mates.get(rail))));
      if (seat < rails) {
        int block = step.sizedBy() == null ? 0 : step.sizedBy().index();
        s.reduce(
            expand(s, step.sources(), Area.IN),
            expand(s, step.targets(), Area.OUT),
            s.in(block * rails + seat));
      }
      forOtherRails(
          step.targets(),
          Area.OUT,
          seat,
          (rail, block) -> s.copy(s.peer(mates.get(rail)), s.out(block)));
    }
  }

  private void forOtherRails(
      List<Operand> operands, Area area, int seat, BiConsumer<Integer, Integer> action) {
    for (Operand operand : operands) {
      if (operand instanceof Block block && block.area() == area) {
        for (int rail = 0; rail < rails; rail++) {
          if (rail != seat) {
            action.accept(rail, block.index() * rails + rail);
          }
        }
      }
    }
  }

  /**
   * Turns a host's operands into this rank's, with its mates' messages beside blocks of an area.
   */
  private List<Operand> expand(ScheduleBuilder s, List<Operand> operands, Area shared) {
    int seat = topology.seatOf(s.rank());
    List<Operand> expanded = new ArrayList<>();
    for (Operand operand : operands) {
      switch (operand) {
        case Peer peer ->
            expanded.add(
                s.peer(topology.ranksOn(peer.rank()).get(seat))
                    .asPartial(peer.partial())
                    .piece(peer.piece(), peer.pieces()));
        case Block block when block.area() == Area.SCRATCH -> expanded.add(block);
        case Block block -> {
          expanded.add(new Block(block.area(), block.index() * rails + seat, false));
          for (int mate : topology.ranksOn(topology.hostOf(s.rank()))) {
            if (block.area() == shared && mate != s.rank()) {
              expanded.add(s.peer(mate));
            }
          }
        }
      }
    }
    return expanded;
  }

  /** An algorithm that reads its one block of input twice gets a copy in scratch, and so no lag. */
  private static List<Step> readingInputOnce(List<Step> steps) {
    Block input = new Block(Area.IN, 0, false);
    if (steps.stream().filter(step -> step.sources().contains(input)).count() < 2) {
      return steps;
    }
    Block copy = new Block(Area.SCRATCH, 1, true);
    List<Step> rewritten =
        new ArrayList<>(List.of(new Step(List.of(input), List.of(copy), 0, input)));
    for (Step step : steps) {
      List<Operand> sources = new ArrayList<>(step.sources());
      sources.replaceAll(source -> source.equals(input) ? copy : source);
      rewritten.add(new Step(sources, step.targets(), 0, input));
    }
    return rewritten;
  }

  @Override
  public int parts(int ranks) {
    return rails * amongHosts.parts(topology.hosts());
  }

  @Override
  public int widestMessage(int ranks) {
    return amongHosts.widestMessage(topology.hosts());
  }

  @Override
  public Order order() {
    return Order.ANY;
  }

  @Override
  public Timing timing(int ranks) {
    Timing timing = amongHosts.timing(topology.hosts());
    if (topology.widestHost() == 1) {
      return timing;
    }
    boolean copiesInput = amongHosts.parts(topology.hosts()) == 1;
    return (copiesInput ? Timing.lockstep(timing.rounds()) : timing).withLocalRounds(2);
  }
}
