package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * A tree of racks, whose delegates head trees of their racks' hosts, whose delegates head trees of
 * their hosts' ranks. So one edge enters each rack and each host. The root is its own's delegate.
 */
record LayeredTree(Topology topology, int radix) implements Tree {
  private static final int LOCAL_RADIX = 4;

  @Override
  public Node node(ScheduleBuilder s) {
    List<Integer> hosts = new ArrayList<>();
    for (int host = 0; host < topology.hosts(); host++) {
      hosts.add(delegate(topology.ranksOn(host), s.root()));
    }
    List<List<Integer>> hostsByRack =
        List.copyOf(
            hosts.stream()
                .collect(Collectors.groupingBy(topology::rackOf, TreeMap::new, Collectors.toList()))
                .values());
    List<List<Integer>> layers =
        List.of(
            hostsByRack.stream().map(rack -> delegate(rack, s.root())).toList(),
            hostsByRack.get(topology.rackOf(s.rank())),
            topology.ranksOn(topology.hostOf(s.rank())));
    int parent = -1;
    List<Integer> children = new ArrayList<>();
    for (int depth = 0; depth < layers.size(); depth++) {
      List<Integer> layer = new ArrayList<>(layers.get(depth));
      Collections.rotate(layer, -layer.indexOf(delegate(layer, s.root())));
      if (layer.contains(s.rank())) {
        RankTree tree =
            RankTree.of(
                layer.indexOf(s.rank()),
                layer.size(),
                0,
                depth == layers.size() - 1 ? LOCAL_RADIX : radix);
        parent = tree.isRoot() ? parent : layer.get(tree.parent());
        tree.children().forEach(child -> children.add(layer.get(child.top())));
      }
    }
    List<Operand> terms = new ArrayList<>(List.of(s.in(0)));
    children.forEach(child -> terms.add(s.term(child, true)));
    return new Node(parent, children, terms, true);
  }

  private static int delegate(List<Integer> ranks, int root) {
    return ranks.contains(root) ? root : ranks.getFirst();
  }

  @Override
  public Timing timing(int ranks) {
    int hostsPerRack = Math.ceilDiv(topology.hosts(), topology.racks());
    int hops = RankTree.depth(topology.racks(), radix) + RankTree.depth(hostsPerRack, radix);
    return Timing.relayed(hops).withLocalRounds(RankTree.depth(topology.widestHost(), LOCAL_RADIX));
  }

  @Override
  public Algorithm.Order order() {
    return Algorithm.Order.ANY;
  }
}
