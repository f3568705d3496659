package dev.tutti.cli.bench;

import java.io.PrintStream;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Says now and then how far a long task has come. Its lines are whole and start with {@code #}, so
 * a table that they get mixed into can still be parsed.
 */
public final class Progress {
  private static final long INTERVAL_NANOS = Duration.ofSeconds(5).toNanos();

  private final String unit;
  private final long total;
  private final PrintStream out;
  private final LongSupplier clock;
  private final long startNanos;
  private long shownNanos;
  private long done;

  /**
   * Starts one that prints to stderr.
   *
   * @param unit what is counted, in the plural
   * @param total 0 if there is no end
   */
  public Progress(String unit, long total) {
    this(unit, total, System.err, System::nanoTime);
  }

  Progress(String unit, long total, PrintStream out, LongSupplier clock) {
    this.unit = unit;
    this.total = total;
    this.out = out;
    this.clock = clock;
    startNanos = clock.getAsLong();
    shownNanos = startNanos;
  }

  /** Counts one more as done. */
  public void advance() {
    done++;
    long now = clock.getAsLong();
    if (now - shownNanos >= INTERVAL_NANOS && done != total) {
      shownNanos = now;
      String count = total == 0 ? Long.toString(done) : done + " of " + total;
      long seconds = Duration.ofNanos(now - startNanos).toSeconds();
      out.println("# Progress: " + count + " " + unit + " after " + seconds + " s");
    }
  }
}
