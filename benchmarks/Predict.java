import dev.tutti.Collective;
import dev.tutti.config.Variables;
import dev.tutti.control.Board;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Step;
import dev.tutti.schedule.Topology;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import dev.tutti.transport.Lane;
import dev.tutti.transport.remote.RemoteNode;
import dev.tutti.transport.shm.SharedLinks;
import dev.tutti.tuning.CostModel;
import dev.tutti.tuning.Costs;
import dev.tutti.tuning.Preferences;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Predicts an all-reduce in jobs too large to run, from the schedules that their ranks would write.
 * It measures nothing, and follows the settings of the cost model. Arguments, each a list with
 * commas: [RANKS [RANKS_A_HOST [BYTES]]].
 */
public final class Predict {
  private static final int SAMPLED_RANKS = 16;

  /** How many slots' worth a TCP channel's credit allows to be under way. */
  private static final int WINDOW_SLOTS = 8;

  private static final double MIB = 1 << 20;
  private static final String ROW = "%6s %6s %10s  %-26s %10s %10s %6s %11s %7s %10s %10s%n";

  private final Preferences preferences = Preferences.of(new Variables(System.getenv()));
  private final Topology topology;
  private final int slotBytes;
  private final CostModel model;

  private Predict(int ranks, int seats) {
    topology = Topology.of(IntStream.range(0, ranks).map(rank -> rank / seats).toArray(), _ -> "");
    int network = RemoteNode.slotBytesFor(ranks, Frame.MAX_PAYLOAD_BYTES);
    slotBytes =
        seats == 1 ? network : Math.min(network, SharedLinks.slotBytes(Lane.COLLECTIVES, seats));
    model = new CostModel(preferences, topology, 1, slotBytes);
  }

  public static void main(String[] args) {
    System.out.println("Predictions, not measurements. The last four are the most for any rank.");
    System.out.printf(
        ROW,
        (Object[])
            "ranks,a host,bytes,algorithm,ms,wire's ms,slot,connections,steps,frames MiB,shared MiB"
                .split(","));
    for (long ranks : numbers(args, 0, "1024,16384")) {
      for (long seats : numbers(args, 1, "1,8,64")) {
        if (seats < 1 || seats >= ranks) {
          throw new IllegalArgumentException(
              "%d ranks at %d a host are not a cluster".formatted(ranks, seats));
        }
        Predict job = new Predict((int) ranks, (int) seats);
        Arrays.stream(numbers(args, 2, "8,1048576,134217728")).forEach(job::print);
      }
    }
  }

  private static long[] numbers(String[] args, int index, String byDefault) {
    String list = index < args.length ? args[index] : byDefault;
    return Arrays.stream(list.split(",")).mapToLong(Long::parseLong).toArray();
  }

  private void print(long bytes) {
    int ranks = topology.ranks();
    int seats = topology.widestHost();
    Algorithm algorithm = model.select(Collective.ALL_REDUCE, bytes, false);
    int connections = 0;
    int steps = 0;
    long frameBytes = 0;
    for (int rank = 0; rank < ranks; rank += (ranks / SAMPLED_RANKS) | 1) {
      Schedule schedule = algorithm.schedule(Shape.of(Collective.ALL_REDUCE), rank, ranks, 0);
      BitSet peers = schedule.remotePeers(topology);
      connections = Math.max(connections, peers.cardinality());
      steps = Math.max(steps, schedule.steps().size());
      long blockBytes = Math.ceilDiv(bytes, algorithm.parts(ranks));
      frameBytes = Math.max(frameBytes, frameBytes(schedule, peers, blockBytes));
    }
    double wireNanos =
        2.0
            * (topology.hosts() - 1)
            / topology.hosts()
            * bytes
            / 1024
            * preferences.costs().of(Costs.Constant.WIRE);
    System.out.printf(
        ROW,
        ranks,
        seats,
        bytes,
        algorithm.name(),
        decimal(model.explain(Collective.ALL_REDUCE, bytes).getFirst().nanos() / 1e6),
        decimal(wireNanos / 1e6),
        slotBytes,
        connections,
        steps,
        decimal(frameBytes / MIB),
        decimal((Board.bytes(seats) + SharedLinks.bytes(seats)) / MIB / seats));
  }

  /** Returns what a rank holds if every channel to or from another host is as full as it can be. */
  private long frameBytes(Schedule schedule, BitSet remote, long blockBytes) {
    Map<Integer, Long> received = new HashMap<>();
    Map<Integer, Long> sent = new HashMap<>();
    for (Step step : schedule.steps()) {
      step.sources().forEach(source -> count(source, remote, blockBytes, received));
      step.targets().forEach(target -> count(target, remote, blockBytes, sent));
    }
    return inWindows(received) + inWindows(sent);
  }

  private static void count(Operand operand, BitSet remote, long bytes, Map<Integer, Long> byPeer) {
    if (operand instanceof Operand.Peer peer && remote.get(peer.rank())) {
      byPeer.merge(peer.rank(), bytes, Long::sum);
    }
  }

  private long inWindows(Map<Integer, Long> bytesByPeer) {
    long window = (long) WINDOW_SLOTS * FramePool.capacityFor(slotBytes);
    return bytesByPeer.values().stream().mapToLong(bytes -> Math.min(bytes, window)).sum();
  }

  private static String decimal(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
