package dev.tutti.algorithm;

import dev.tutti.Collective;
import dev.tutti.schedule.Algorithm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The algorithms of each collective. Listing one here enrols it in selection and in the tests. */
public final class Algorithms {
  public static final String ONE_SHOT = "one-shot";

  private static final int UNLIMITED = Integer.MAX_VALUE;

  private Algorithms() {}

  /** Returns a collective's algorithms. Where two cost the same, the earlier is used. */
  public static List<Algorithm> of(Collective collective) {
    return switch (collective) {
      case BARRIER ->
          List.of(
              new Dissemination("dissemination", 2),
              new Dissemination("dissemination-4", 4),
              new Dissemination("dissemination-8", 8),
              new TreeAllReduce("tree", 8));
      case BROADCAST -> trees(TreeBroadcast::new);
      case REDUCE -> {
        List<Algorithm> all = trees(TreeReduce::new);
        all.add(new TwoShotReduce());
        yield all;
      }
      case ALL_REDUCE ->
          List.of(
              new RecursiveExchange(ONE_SHOT, UNLIMITED),
              new RecursiveExchange("recursive-doubling", 2),
              new RecursiveExchange("recursive-4", 4),
              new RecursiveExchange("recursive-8", 8),
              new TwoShotAllReduce(),
              new TreeAllReduce("tree", 8));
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

  private static List<Algorithm> trees(BiFunction<String, Integer, Algorithm> tree) {
    return new ArrayList<>(
        List.of(
            tree.apply("flat", UNLIMITED),
            tree.apply("tree-4", 4),
            tree.apply("tree-2", 2),
            tree.apply("chain", 1)));
  }
}
