package dev.tutti.tuning;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Timing;
import dev.tutti.schedule.Topology;
import dev.tutti.tuning.Costs.Constant;
import java.util.ArrayList;
import java.util.List;

/**
 * The predicted time of one algorithm on one group, from the schedules of a sample of its ranks.
 *
 * <p>A schedule can be as long as the group is large, so they are written one at a time, on demand.
 * Until the last is, the time is a lower bound, which each further one can only raise.
 */
final class Forecast {
  private static final int SAMPLED_HOSTS = 4;

  /** How many ranks stand for those of a host, beside its first. */
  private static final int SAMPLED_SEATS = 4;

  /** How many connections a rank may use at no charge. Those of log p rounds stay near it. */
  private static final int FREE_CONNECTIONS = 16;

  /**
   * What each doubling of them adds to a slice's time. It is a policy and no measurement: they keep
   * sockets and buffers for good, and collide at the receiver, so they must buy a clear gain.
   */
  private static final double CHARGE_PER_DOUBLING = 0.25;

  /** A rank that stands for so many of the ranks of one of the sampled hosts. */
  private record Sample(int host, int rank, double weight) {}

  final Algorithm algorithm;
  private final Shape shape;
  private final Topology topology;
  private final List<Sample> samples = new ArrayList<>();
  private final List<Workload> workloads = new ArrayList<>();
  private int ranksStoodFor;

  Forecast(Algorithm algorithm, Shape shape, Topology topology) {
    this.algorithm = algorithm;
    this.shape = shape;
    this.topology = topology;
    int hosts = Math.min(topology.hosts(), SAMPLED_HOSTS);
    // The odd stride keeps the samples from all being the first of their racks.
    int stride = (topology.hosts() / hosts) | 1;
    for (int host = 0; host < hosts; host++) {
      sample(host, topology.ranksOn((topology.hostOf(0) + host * stride) % topology.hosts()));
    }
  }

  private void sample(int host, List<Integer> ranks) {
    int others = ranks.size() - 1;
    int seats = Math.min(others, SAMPLED_SEATS);
    samples.add(new Sample(host, ranks.getFirst(), 1));
    for (int seat = 0; seat < seats; seat++) {
      samples.add(new Sample(host, ranks.get(1 + seat * others / seats), (double) others / seats));
    }
    ranksStoodFor += ranks.size();
  }

  /** Counts one more rank's schedule, or returns false if the forecast was complete. */
  boolean refine() {
    if (workloads.size() == samples.size()) {
      return false;
    }
    int rank = samples.get(workloads.size()).rank;
    workloads.add(new Workload(algorithm.schedule(shape, rank, topology.ranks(), 0), topology));
    return true;
  }

  Forecast completed() {
    return refine() ? completed() : this;
  }

  double nanos(Costs costs, double spanBlockBytes, double ranksPerCore, int slotBytes) {
    int ranks = topology.ranks();
    double blockBytes = spanBlockBytes / algorithm.parts(ranks);
    double slices = Math.max(1, blockBytes * algorithm.widestMessage(ranks) / slotBytes);
    double kibibytes = blockBytes / slices / 1024;
    double busiest = 0;
    double allWork = 0;
    double[] hostBlocks = new double[SAMPLED_HOSTS];
    double wireBlocks = 0;
    double uplinkBlocks = 0;
    int connections = 0;
    for (int index = 0; index < workloads.size(); index++) {
      Sample sample = samples.get(index);
      Workload workload = workloads.get(index);
      double work = workload.workNanos(costs, kibibytes);
      busiest = Math.max(busiest, work);
      allWork += work * sample.weight;
      hostBlocks[sample.host] += workload.wireBlocks() * sample.weight;
      wireBlocks = Math.max(wireBlocks, hostBlocks[sample.host]);
      uplinkBlocks += workload.uplinkBlocks() * sample.weight;
      connections = Math.max(connections, workload.connections);
    }
    double meanWork = allWork / ranksStoodFor;
    double rackBlocks = uplinkBlocks / ranksStoodFor * ranks / topology.racks();
    double network =
        kibibytes
            * Math.max(
                wireBlocks * costs.of(Constant.WIRE), rackBlocks * costs.of(Constant.UPLINK));
    // A core does the work of all the ranks that share it, and they evict each other's lines.
    double coreWork =
        meanWork * ranksPerCore * (1 + StrictMath.log(ranksPerCore) / StrictMath.log(2));
    double slice = (Math.max(busiest, coreWork) + network) * chargeFor(connections);
    Timing timing = algorithm.timing(ranks);
    double turns = (ranksPerCore - 1) * costs.of(Constant.TURN);
    double localWait = costs.of(Constant.LATENCY) + turns;
    double wait = topology.hosts() == 1 ? localWait : costs.of(Constant.HOP) + turns;
    double relay = meanWork + (topology.hosts() == 1 ? 0 : kibibytes * costs.of(Constant.WIRE));
    return (timing.rounds() + (slices - 1) * timing.stalls()) * wait
        + slices * (slice + timing.localRounds() * localWait)
        + timing.relays() * relay;
  }

  /** Uses StrictMath, since ranks on different machines must get the same bits. */
  private static double chargeFor(int connections) {
    if (connections <= FREE_CONNECTIONS) {
      return 1;
    }
    double doublings = StrictMath.log((double) connections / FREE_CONNECTIONS) / StrictMath.log(2);
    return 1 + CHARGE_PER_DOUBLING * doublings;
  }
}
