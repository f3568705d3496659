package dev.tutti.tuning;

import dev.tutti.schedule.Operand;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Step;
import dev.tutti.schedule.Topology;
import dev.tutti.tuning.Costs.Constant;

/** What one rank does for one slice, counted from its schedule. */
final class Workload {
  /** How many ranks on other hosts it talks to. */
  final int connections;

  private int steps;
  private int blocks;
  private int localMessages;
  private int remoteMessages;

  /** The blocks that it sends to other hosts and receives from them, and likewise for racks. */
  private final int[] wireBlocks = new int[2];

  private final int[] uplinkBlocks = new int[2];

  Workload(Schedule schedule, Topology topology) {
    connections = schedule.remotePeers(topology).cardinality();
    for (Step step : schedule.steps()) {
      steps++;
      step.sources().forEach(source -> count(source, 0, schedule.rank(), topology));
      step.targets().forEach(target -> count(target, 1, schedule.rank(), topology));
    }
  }

  private void count(Operand operand, int direction, int rank, Topology topology) {
    blocks++;
    if (operand instanceof Operand.Peer peer) {
      int messages = peer.piece() == 0 ? 1 : 0;
      if (topology.hostOf(peer.rank()) == topology.hostOf(rank)) {
        localMessages += messages;
      } else {
        remoteMessages += messages;
        wireBlocks[direction]++;
        uplinkBlocks[direction] += topology.rackOf(peer.rank()) == topology.rackOf(rank) ? 0 : 1;
      }
    }
  }

  double workNanos(Costs costs, double sliceKibibytes) {
    return localMessages * costs.of(Constant.MESSAGE)
        + remoteMessages * costs.of(Constant.PACKET)
        + steps * costs.of(Constant.STEP)
        + blocks * sliceKibibytes * costs.of(Constant.KIBIBYTE);
  }

  /** Returns the blocks that cross its host's link in the busier direction. */
  int wireBlocks() {
    return Math.max(wireBlocks[0], wireBlocks[1]);
  }

  /** Returns the blocks that cross its rack's link, as the mean of the two directions. */
  double uplinkBlocks() {
    return (uplinkBlocks[0] + uplinkBlocks[1]) / 2.0;
  }
}
