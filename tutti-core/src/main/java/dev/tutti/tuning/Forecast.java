package dev.tutti.tuning;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Timing;
import dev.tutti.schedule.Topology;
import dev.tutti.tuning.Costs.Constant;
import java.util.ArrayList;
import java.util.List;

/**
 * The predicted time of one algorithm on one group, from the schedules of a sample of its ranks.
 */
final class Forecast {
  private static final int SAMPLED_HOSTS = 4;

  /** How many ranks stand for those of a host, beside its first. */
  private static final int SAMPLED_SEATS = 4;

  final Algorithm algorithm;

  private final Topology topology;
  private final List<List<Workload>> hosts = new ArrayList<>();

  Forecast(Algorithm algorithm, Shape shape, Topology topology) {
    this.algorithm = algorithm;
    this.topology = topology;
    int samples = Math.min(topology.hosts(), SAMPLED_HOSTS);
    for (int sample = 0; sample < samples; sample++) {
      // The odd stride keeps the samples from all being the first of their racks.
      int stride = (topology.hosts() / samples) | 1;
      int host = (topology.hostOf(0) + sample * stride) % topology.hosts();
      hosts.add(sample(topology.ranksOn(host), shape));
    }
  }

  private List<Workload> sample(List<Integer> ranks, Shape shape) {
    int others = ranks.size() - 1;
    int samples = Math.min(others, SAMPLED_SEATS);
    List<Workload> workloads = new ArrayList<>();
    for (int sample = 0; sample <= samples; sample++) {
      int rank = ranks.get(sample == 0 ? 0 : 1 + (sample - 1) * others / samples);
      Schedule schedule = algorithm.schedule(shape, rank, topology.ranks(), 0);
      workloads.add(new Workload(schedule, topology, sample == 0 ? 1 : (double) others / samples));
    }
    return workloads;
  }

  double nanos(Costs costs, double spanBlockBytes, double ranksPerCore, int slotBytes) {
    int ranks = topology.ranks();
    double blockBytes = spanBlockBytes / algorithm.parts(ranks);
    double slices = Math.max(1, blockBytes * algorithm.widestMessage(ranks) / slotBytes);
    double kibibytes = blockBytes / slices / 1024;
    double busiest = 0;
    double allWork = 0;
    double allRanks = 0;
    double wireBlocks = 0;
    double uplinkBlocks = 0;
    for (List<Workload> host : hosts) {
      double hostBlocks = 0;
      for (Workload workload : host) {
        double work = workload.workNanos(costs, kibibytes);
        busiest = Math.max(busiest, work);
        allWork += work * workload.weight;
        allRanks += workload.weight;
        hostBlocks += workload.wireBlocks() * workload.weight;
        uplinkBlocks += workload.uplinkBlocks() * workload.weight;
      }
      wireBlocks = Math.max(wireBlocks, hostBlocks);
    }
    double meanWork = allWork / allRanks;
    double rackBlocks = uplinkBlocks / allRanks * ranks / topology.racks();
    double network =
        kibibytes
            * Math.max(
                wireBlocks * costs.of(Constant.WIRE), rackBlocks * costs.of(Constant.UPLINK));
    // A core does the work of all the ranks that share it.
    double slice = Math.max(busiest, meanWork * ranksPerCore) + network;
    Timing timing = algorithm.timing(ranks);
    double turns = (ranksPerCore - 1) * costs.of(Constant.TURN);
    double localWait = costs.of(Constant.LATENCY) + turns;
    double wait = topology.hosts() == 1 ? localWait : costs.of(Constant.HOP) + turns;
    double relay = meanWork + (topology.hosts() == 1 ? 0 : kibibytes * costs.of(Constant.WIRE));
    return (timing.rounds() + (slices - 1) * timing.stalls()) * wait
        + slices * (slice + timing.localRounds() * localWait)
        + timing.relays() * relay;
  }
}
