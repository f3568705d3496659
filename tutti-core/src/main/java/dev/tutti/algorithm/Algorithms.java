package dev.tutti.algorithm;

import dev.tutti.Collective;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The algorithms of each collective. Listing one here enrols it in selection and in the tests. */
public final class Algorithms {

  static final int UNLIMITED = Integer.MAX_VALUE;

  private Algorithms() {}

  /** Returns those that take no notice of hosts. Where two cost the same, the earlier is used. */
  public static List<Algorithm> of(Collective collective) {
    return switch (collective) {
      case BARRIER ->
          List.of(
              new Dissemination("dissemination", 2),
              new Dissemination("dissemination-4", 4),
              new Dissemination("dissemination-8", 8),
              new TreeAllReduce("tree", new OrderedTree(8)));
      case BROADCAST -> trees("", OrderedTree::new, TreeBroadcast::new);
      case REDUCE -> {
        List<Algorithm> all = trees("", OrderedTree::new, TreeReduce::new);
        all.add(new TwoShotReduce());
        yield all;
      }
      case ALL_REDUCE ->
          List.of(
              new RecursiveExchange("one-shot", UNLIMITED),
              new RecursiveExchange("recursive-doubling", 2),
              new RecursiveExchange("recursive-4", 4),
              new RecursiveExchange("recursive-8", 8),
              new TwoShotAllReduce(),
              new HalvingDoubling(),
              new RingAllReduce(),
              new TreeAllReduce("tree", new OrderedTree(8)),
              new TreeAllReduce("flat", new OrderedTree(UNLIMITED)));
      case ALL_GATHER, ALL_GATHER_V -> List.of(new DirectAllGather(), new BruckAllGather());
      case REDUCE_SCATTER -> List.of(new DirectReduceScatter(), new CirculantReduceScatter());
      case REDUCE_SCATTER_V -> List.of(new DirectReduceScatter());
      case ALL_TO_ALL -> List.of(new DirectAllToAll(), new BruckAllToAll());
      case ALL_TO_ALL_V -> List.of(new DirectAllToAll());
      case GATHER -> List.of(TreeRelay.gather("flat", UNLIMITED), TreeRelay.gather("tree-4", 4));
      case GATHER_V -> List.of(TreeRelay.gather("flat", UNLIMITED));
      case SCATTER -> List.of(TreeRelay.scatter("flat", UNLIMITED), TreeRelay.scatter("tree-4", 4));
      case SCATTER_V -> List.of(TreeRelay.scatter("flat", UNLIMITED));
      case SCAN -> List.of(new ChainScan(true), new DoublingScan(true));
      case EXCLUSIVE_SCAN -> List.of(new ChainScan(false), new DoublingScan(false));
    };
  }

  /** Returns those that follow a group's hosts and racks. */
  public static List<Algorithm> following(Topology topology, Collective collective) {
    IntFunction<Tree> layered = radix -> new LayeredTree(topology, radix);
    return switch (collective) {
      case BARRIER ->
          List.of(
              HostAllReduce.byLeaders(new RecursiveExchange("recursive-doubling", 2), topology),
              new TreeAllReduce("layered-tree", layered.apply(4)));
      case BROADCAST -> trees("layered-", layered, TreeBroadcast::new);
      case REDUCE -> trees("layered-", layered, TreeReduce::new);
      case ALL_REDUCE ->
          List.of(
              HostAllReduce.byLeaders(new RecursiveExchange("recursive-doubling", 2), topology),
              HostAllReduce.byLeaders(new RecursiveExchange("recursive-4", 4), topology),
              HostAllReduce.onRails(new TwoShotAllReduce(), topology),
              HostAllReduce.onRails(new HalvingDoubling(), topology),
              HostAllReduce.onRails(new RingAllReduce(), topology),
              new TreeAllReduce("layered-tree", layered.apply(4)));
      case ALL_GATHER, ALL_GATHER_V -> List.of(new RailAllGather(topology));
      case REDUCE_SCATTER, REDUCE_SCATTER_V -> List.of(new RailReduceScatter(topology));
      default -> List.of();
    };
  }

  /** Returns both kinds. */
  public static List<Algorithm> all(Topology topology, Collective collective) {
    return Stream.concat(of(collective).stream(), following(topology, collective).stream())
        .toList();
  }

  private static List<Algorithm> trees(
      String prefix, IntFunction<Tree> tree, BiFunction<String, Tree, Algorithm> algorithm) {
    return new ArrayList<>(
        List.of(
            algorithm.apply(prefix + "flat", tree.apply(UNLIMITED)),
            algorithm.apply(prefix + "tree-4", tree.apply(4)),
            algorithm.apply(prefix + "tree-2", tree.apply(2)),
            algorithm.apply(prefix + "chain", tree.apply(1))));
  }
}
