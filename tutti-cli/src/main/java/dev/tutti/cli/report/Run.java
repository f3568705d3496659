package dev.tutti.cli.report;

import java.util.List;

/**
 * The results of one benchmark.
 *
 * @param collective empty if it is not known
 * @param ranks 0 if it is not known, and likewise {@code hosts}
 * @param warnings what a reader must know before trusting the figures
 */
public record Run(
    String name,
    String collective,
    int ranks,
    int hosts,
    List<Measurement> measurements,
    List<Link> links,
    List<String> warnings) {
  /** What stands for the collective in a run that measures links. */
  public static final String PAIRWISE = "pairwise";

  /** Goes up when a stored field or column changes its meaning or goes away. */
  public static final int FORMAT_VERSION = 1;

  static void requireReadable(long formatVersion) {
    if (formatVersion != FORMAT_VERSION) {
      throw new IllegalArgumentException(
          "it has format %d, but this version of Tutti reads %d; use the version that wrote it"
              .formatted(formatVersion, FORMAT_VERSION));
    }
  }

  Run named(String newName, String newCollective) {
    return new Run(newName, newCollective, ranks, hosts, measurements, links, warnings);
  }

  boolean isEmpty() {
    return measurements.isEmpty() && links.isEmpty();
  }
}
