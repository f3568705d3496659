package dev.tutti.cli.tune;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.cli.bench.Hosts;
import dev.tutti.cli.bench.LinkProbe;
import dev.tutti.tuning.Costs;
import dev.tutti.tuning.Costs.Constant;
import dev.tutti.tuning.Scope;
import java.lang.foreign.Arena;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Finds how a job is laid out, and measures the cost model's constants on some of its links. */
final class Survey {
  private static final int PROBE_BYTES = 4 << 20;
  private static final int TRANSFERS = 5;

  /** Enough for the compiler to have finished by the last. */
  private static final int LATENCY_REPEATS = 8;

  /** The median of these pairs of hosts counts, so that one bad link does not. */
  private static final int MAX_PAIRS = 3;

  /** Shared memory is never so slow: such a time is a wait for the scheduler. */
  private static final double BUSY_NANOS = 100_000;

  private static final Costs DEFAULTS = Costs.parse("");

  private final Communicator world;
  private final Scope scope;

  Survey(Communicator world) {
    this.world = world;
    scope = Hosts.scope(world);
  }

  Scope scope() {
    return scope;
  }

  /** Returns the same constants on every rank. */
  Map<Constant, Double> measure() {
    Map<Constant, Double> constants = new EnumMap<>(Constant.class);
    try (Arena arena = Arena.ofConfined()) {
      LinkProbe probe = new LinkProbe(world, Span.of(arena.allocate(PROBE_BYTES), DataType.INT8));
      if (scope.hosts() < world.size()) {
        double nanos = latencyWithinHost(probe);
        if (nanos < BUSY_NANOS) {
          share(constants, nanos, Constant.LATENCY, Constant.MESSAGE);
        } else if (world.rank() == 0) {
          System.err.println(
              "tutti tune: a message within a host took "
                  + Math.round(nanos / 1e3)
                  + " us, so other work holds its cores. The results may be poor; tune again when it is quiet.");
        }
      }
      if (scope.hosts() > 1) {
        measureNetwork(probe, constants);
      }
    }
    constants.replaceAll((_, nanos) -> Math.max(1, Math.rint(nanos)));
    return constants;
  }

  private double latencyWithinHost(LinkProbe probe) {
    int second =
        IntStream.range(0, world.size())
            .filter(rank -> world.peer(rank).hostNumber() != rank)
            .findFirst()
            .orElseThrow();
    return latency(probe, world.peer(second).hostNumber(), second);
  }

  private void measureNetwork(LinkProbe probe, Map<Constant, Double> constants) {
    List<Integer> leaders = Hosts.leaders(world);
    List<Integer> ends = leaders.size() > 1 ? leaders : List.of(0, 1);
    double[] latencies = new double[Math.min(MAX_PAIRS, ends.size())];
    double[] transfers = new double[latencies.length];
    for (int pair = 0; pair < latencies.length; pair++) {
      int index = pair * ends.size() / latencies.length;
      int from = ends.get(index);
      int to = ends.get((index + 1) % ends.size());
      latencies[pair] = latency(probe, from, to);
      transfers[pair] = between(probe, from, to, () -> probe.transferNanos(to, TRANSFERS));
    }
    share(constants, Stopwatch.median(latencies), Constant.HOP, Constant.PACKET);
    double perKibibyte = Stopwatch.median(transfers) / (PROBE_BYTES >> 10);
    constants.put(Constant.WIRE, perKibibyte);
    constants.put(Constant.UPLINK, perKibibyte);
  }

  /** A message takes a journey and work at both ends. They keep the ratio of their defaults. */
  private static void share(
      Map<Constant, Double> constants, double nanos, Constant journey, Constant work) {
    double scale = nanos / (DEFAULTS.of(journey) + 2 * DEFAULTS.of(work));
    constants.put(journey, scale * DEFAULTS.of(journey));
    constants.put(work, scale * DEFAULTS.of(work));
  }

  private double latency(LinkProbe probe, int from, int to) {
    double best = Double.POSITIVE_INFINITY;
    for (int repeat = 0; repeat < LATENCY_REPEATS; repeat++) {
      best = Math.min(best, between(probe, from, to, () -> probe.latencyNanos(to)));
    }
    return best;
  }

  /** Has one rank measure while another answers, and tells all ranks the result. */
  private double between(LinkProbe probe, int from, int to, DoubleSupplier measurement) {
    if (world.rank() == to) {
      probe.answer(from);
    }
    return world.allReduce(world.rank() == from ? measurement.getAsDouble() : 0, ReduceOp.MAX);
  }
}
