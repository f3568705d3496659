package dev.tutti.cli.trace;

import dev.tutti.trace.Form;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What a job's trace says. Its texts come from files, so a page has to escape them.
 *
 * @param job the job's id
 * @param size the job's number of ranks, of which {@code ranks} has those that left a file
 * @param nanos from the first rank's start to the last record
 * @param tally over all ranks, longest first
 * @param meetings the collectives in which some rank waited for another to arrive
 * @param clockErrorNanos the most by which the clocks' alignment could be wrong as the job started
 * @param notes what else a reader should know, such as the calls that never ended
 * @param damage what could not be read
 */
public record TraceSummary(
    String job,
    Instant started,
    int size,
    long nanos,
    List<Row> tally,
    List<Rank> ranks,
    List<Host> hosts,
    long meetings,
    long clockErrorNanos,
    List<String> notes,
    List<String> damage) {

  /**
   * The calls of one method in one form that have ended.
   *
   * @param share of the time of all calls in its tally, from 0 to 1
   * @param bytes of those that succeeded
   */
  public record Row(
      String name,
      Form form,
      long nanos,
      double share,
      long calls,
      long minNanos,
      long maxNanos,
      long bytes,
      long errors) {
    long meanNanos() {
      return nanos / calls;
    }

    /** Returns the name, and the form unless it is blocking. */
    public String label() {
      return form == Form.BLOCKING ? name : name + "/" + form.name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * One rank of the job.
   *
   * @param waitedNanos how long it was in collectives before their last rank arrived
   * @param timesLast how often it was that last rank
   * @param delayNanos how long it then kept the first to arrive waiting
   * @param delayInGcNanos the part of that which it spent in GC pauses
   * @param gcNanos all its GC pauses
   */
  public record Rank(
      int rank,
      String host,
      long pid,
      List<Row> tally,
      long waitedNanos,
      long timesLast,
      long delayNanos,
      long delayInGcNanos,
      long gcPauses,
      long gcNanos) {}

  /** The ranks that have one host name. */
  public record Host(String name, List<Integer> ranks, List<Row> tally) {}

  /**
   * Reads the newest job in a folder.
   *
   * @throws IOException if it holds none that can be read, with a message for the user
   */
  public static TraceSummary read(Path folder) throws IOException {
    try (Trace trace = Trace.open(folder, null)) {
      return new Analysis(trace).summarize();
    }
  }

  /** Returns the rank that kept others waiting longest, if any did. */
  public Optional<Rank> straggler() {
    return ranks.stream()
        .filter(rank -> rank.timesLast() > 0)
        .max(Comparator.comparingLong(Rank::delayNanos));
  }
}
