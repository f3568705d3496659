package dev.tutti.cli.report;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the slow links among those of all pairs, and the hosts that explain them. */
public final class Diagnosis {
  private static final double SLOW_SHARE = 0.5;

  private final List<Link> links;
  private final Map<String, List<Link>> sent;
  private final Map<String, List<Link>> received;
  private final double typical;

  /** Judges links, of which there is at least one. */
  public Diagnosis(List<Link> links) {
    this.links = links;
    sent = byHost(Link::from);
    received = byHost(Link::to);
    // The upper quartile, since one slow host of three is in two thirds of the links.
    typical = quantile(links, 0.75);
  }

  /** Returns the bandwidth of a healthy link. */
  public double typicalBandwidth() {
    return typical;
  }

  public boolean isSlow(Link link) {
    return link.bandwidth() < SLOW_SHARE * typical;
  }

  /** Returns a sentence for each slow host, and then for each slow link that no host explains. */
  public List<String> findings() {
    List<String> findings = new ArrayList<>();
    Set<Link> explained = new HashSet<>();
    for (String host : mostSuspectFirst()) {
      blame(host, "sends", sent, explained, findings);
      blame(host, "receives", received, explained, findings);
    }
    links.stream()
        .filter(link -> isSlow(link) && !explained.contains(link))
        .sorted(Comparator.comparingDouble(Link::bandwidth))
        .map(
            link ->
                "Slow link: %s -> %s %s".formatted(link.from(), link.to(), pace(link.bandwidth())))
        .forEach(findings::add);
    return findings;
  }

  /** Returns the hosts by their number of slow links. */
  List<String> mostSuspectFirst() {
    Map<String, Integer> slowLinks = new LinkedHashMap<>();
    for (Link link : links) {
      Stream.of(link.from(), link.to())
          .forEach(host -> slowLinks.merge(host, isSlow(link) ? 1 : 0, Integer::sum));
    }
    return slowLinks.entrySet().stream()
        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A host is to blame if it is slow with several peers, and with most of them. */
  private void blame(
      String host,
      String verb,
      Map<String, List<Link>> direction,
      Set<Link> explained,
      List<String> findings) {
    List<Link> open =
        direction.getOrDefault(host, List.of()).stream()
            .filter(link -> !explained.contains(link))
            .toList();
    List<Link> slow = open.stream().filter(this::isSlow).toList();
    if (slow.size() >= 2 && 2 * slow.size() > open.size()) {
      explained.addAll(slow);
      findings.add(
          "Slow host: %s %s %s, with %d of %d peers"
              .formatted(host, verb, pace(quantile(slow, 0.5)), slow.size(), open.size()));
    }
  }

  private String pace(double bandwidth) {
    return String.format(
        Locale.ROOT, "at %.3g GB/s (%.0f%% of typical)", bandwidth, 100 * bandwidth / typical);
  }

  private Map<String, List<Link>> byHost(Function<Link, String> end) {
    return links.stream().collect(groupingBy(end));
  }

  private static double quantile(List<Link> links, double share) {
    double[] sorted = links.stream().mapToDouble(Link::bandwidth).sorted().toArray();
    return sorted[(int) Math.ceil(share * sorted.length) - 1];
  }
}
