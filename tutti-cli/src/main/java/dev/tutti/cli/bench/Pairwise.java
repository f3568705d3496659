package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.cli.report.Diagnosis;
import dev.tutti.cli.report.Link;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * Measures both directions between every two hosts, through the first rank of each. In a job of one
 * host, it measures every two ranks.
 */
final class Pairwise {
  private final Options options;
  private final Communicator world;

  /** The rank that stands for each end, and its name. */
  private final List<Integer> ends;

  private final List<String> names;

  /** The best that was seen, from each end to each, as rows. The latencies are negated. */
  private final double[] bandwidths;

  private final double[] negatedNanos;

  private Pairwise(Options options, Communicator world) {
    this.options = options;
    this.world = world;
    List<Integer> leaders = Hosts.leaders(world);
    ends = leaders.size() > 1 ? leaders : IntStream.range(0, world.size()).boxed().toList();
    List<String> hosts = ends.stream().map(rank -> world.peer(rank).host()).toList();
    boolean distinct = hosts.stream().distinct().count() == hosts.size();
    names =
        distinct ? hosts : ends.stream().map(rank -> world.peer(rank).host() + "/" + rank).toList();
    bandwidths = new double[ends.size() * ends.size()];
    negatedNanos = new double[bandwidths.length];
    Arrays.fill(negatedNanos, Double.NEGATIVE_INFINITY);
  }

  /** Returns all the links, on every rank. */
  static List<Link> measure(Plan plan, Communicator world) throws IOException {
    Memory memory = new Memory(plan, world);
    Pairwise pairwise = new Pairwise(plan.options(), world);
    long bytes = plan.options().maxBytes;
    long room = world.allReduce(memory.maxBufferBytes(1), ReduceOp.MIN);
    if (bytes > room) {
      throw new IllegalArgumentException(
          "--maxbytes is %d, but there is room for %d".formatted(bytes, room));
    }
    try (Arena arena = plan.memory().newArena(world)) {
      boolean takesPart = pairwise.ends.contains(world.rank());
      Span buffer = memory.allocate(arena, DataType.INT8, takesPart ? bytes : 0);
      memory.access.fill(buffer, (byte) 1); // Untouched pages would all be the same one.
      return pairwise.measure(new LinkProbe(world, buffer), plan.minBusBandwidth());
    }
  }

  /** Links that seem slow get a second chance, with little else running and with compiled code. */
  private List<Link> measure(LinkProbe probe, double minBandwidth) {
    play(probe, "rounds", (_, _) -> true);
    Diagnosis first = new Diagnosis(links());
    play(
        probe,
        "rounds of second tries",
        (from, to) -> first.isSlow(link(from, to)) || link(from, to).bandwidth() < minBandwidth);
    return links();
  }

  private void play(LinkProbe probe, String unit, BiPredicate<Integer, Integer> wanted) {
    Tournament tournament = new Tournament(ends.size());
    Progress progress = new Progress(unit, tournament.rounds());
    int self = ends.indexOf(world.rank());
    for (int round = 0; round < tournament.rounds(); round++) {
      int other = self < 0 ? Tournament.NOBODY : tournament.opponent(self, round);
      for (boolean upwards : new boolean[] {true, false}) {
        world.barrier();
        if (other != Tournament.NOBODY) {
          meet(probe, self, other, (self < other) == upwards, wanted);
        }
      }
      if (world.rank() == 0) {
        progress.advance();
      }
    }
    world.allReduce(bandwidths, ReduceOp.MAX);
    world.allReduce(negatedNanos, ReduceOp.MAX);
  }

  private void meet(
      LinkProbe probe, int self, int other, boolean sends, BiPredicate<Integer, Integer> wanted) {
    int peer = ends.get(other);
    if (sends && wanted.test(self, other)) {
      int index = self * ends.size() + other;
      negatedNanos[index] = Math.max(negatedNanos[index], -probe.latencyNanos(peer));
      double bandwidth = options.maxBytes / probe.transferNanos(peer, options.rounds);
      bandwidths[index] = Math.max(bandwidths[index], bandwidth);
    } else if (!sends && wanted.test(other, self)) {
      probe.answer(peer);
      probe.answer(peer);
    }
  }

  private List<Link> links() {
    List<Link> links = new ArrayList<>();
    for (int from = 0; from < ends.size(); from++) {
      for (int to = 0; to < ends.size(); to++) {
        if (from != to) {
          links.add(link(from, to));
        }
      }
    }
    return links;
  }

  private Link link(int from, int to) {
    int index = from * ends.size() + to;
    return new Link(
        names.get(from),
        names.get(to),
        options.maxBytes,
        -negatedNanos[index] / 1e3,
        bandwidths[index]);
  }
}
