package dev.tutti.cli.run;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.math.BigInteger;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Divides CPUs among ranks. */
final class Placement {
  private static final Comparator<Cpu> NEIGHBOURS_TOGETHER =
      comparingInt(Cpu::socket)
          .thenComparingInt(Cpu::cache)
          .thenComparingInt(Cpu::core)
          .thenComparingInt(Cpu::id);

  private Placement() {}

  /**
   * Returns the CPU numbers of each rank, or no shares at all if no CPUs are known.
   *
   * <p>Ranks get whole cores while there are enough, and hardware threads after that. A remainder
   * stays unused, since a collective runs at the pace of its slowest rank.
   */
  static List<List<Integer>> shares(List<Cpu> cpus, int ranks) {
    if (ranks > cpus.size()) {
      return cpus.isEmpty() ? List.of() : sharedShares(cpus, ranks);
    }
    Collection<List<Cpu>> cores =
        cpus.stream()
            .sorted(NEIGHBOURS_TOGETHER)
            .collect(groupingBy(Cpu::core, LinkedHashMap::new, toList()))
            .values();
    List<List<Cpu>> units =
        ranks <= cores.size()
            ? List.copyOf(cores)
            : spreadOver(cores, cpus.size() / ranks * ranks).map(List::of).toList();
    return units.stream()
        .gather(Gatherers.windowFixed(units.size() / ranks))
        .limit(ranks)
        .map(share -> share.stream().flatMap(List::stream).map(Cpu::id).sorted().toList())
        .toList();
  }

  /**
   * Gives equal teams of neighbouring ranks equal shares, as small as that allows. Ranks that yield
   * to each other as they wait are otherwise spread unevenly, and their calls take twice as long.
   */
  private static List<List<Integer>> sharedShares(List<Cpu> cpus, int ranks) {
    int teams = BigInteger.valueOf(ranks).gcd(BigInteger.valueOf(cpus.size())).intValue();
    List<List<Integer>> shares =
        cpus.stream()
            .sorted(NEIGHBOURS_TOGETHER)
            .gather(Gatherers.windowFixed(cpus.size() / teams))
            .map(share -> share.stream().map(Cpu::id).sorted().toList())
            .toList();
    return IntStream.range(0, ranks).mapToObj(rank -> shares.get(rank / (ranks / teams))).toList();
  }

  /** Picks {@code count} threads, taking one from every core before a second from any. */
  private static Stream<Cpu> spreadOver(Collection<List<Cpu>> cores, int count) {
    return IntStream.range(0, count)
        .boxed()
        .flatMap(nth -> cores.stream().flatMap(core -> core.stream().skip(nth).limit(1)))
        .limit(count)
        .sorted(NEIGHBOURS_TOGETHER);
  }
}
