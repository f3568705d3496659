package dev.tutti.cli.trace;

import java.util.Arrays;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Turns one host's readings into the reference clock's. No rank leaves a barrier before all have
 * come, so each such call bounds the offset between two clocks from both sides. Clocks drift, so
 * each window of the run gets an offset of its own, and those between are interpolated.
 */
final class Clock {
  /** Well above what a quartz does that nothing corrects. */
  private static final double MAX_DRIFT = 200e-6;

  /**
   * What one call says of the offset.
   *
   * @param likely the offset at which the ranks left it together
   */
  private record Sample(long reading, long least, long likely, long most) {
    long width() {
      return most - least;
    }
  }

  /** Each window's call with the narrowest bounds. */
  private final SortedMap<Long, Sample> windows = new TreeMap<>();

  private long[] readings = {0};
  private long[] offsets;
  private long errorNanos;

  /** Makes one with the offset that holds if no call says better. */
  Clock(long offsetNanos) {
    offsets = new long[] {offsetNanos};
  }

  /** Takes in a call that a rank on this clock shared with one on the reference. */
  void observe(long window, long start, long end, long referenceStart, long referenceEnd) {
    long least = referenceStart - end;
    long most = referenceEnd - start;
    Sample best = windows.get(window);
    if (least <= most && (best == null || most - least < best.width())) {
      windows.put(window, new Sample(end, least, referenceEnd - end, most));
    }
  }

  /** Works out the offsets, and returns whether there was any call to do so from. */
  boolean fit() {
    if (windows.isEmpty()) {
      return false;
    }
    readings = new long[windows.size()];
    offsets = new long[windows.size()];
    int index = 0;
    for (Sample sample : windows.values()) {
      readings[index] = sample.reading();
      offsets[index] = index == 0 ? sample.least() + sample.width() / 2 : follow(sample, index - 1);
      index++;
    }
    errorNanos = windows.firstEntry().getValue().width() / 2;
    return true;
  }

  /** A late rank makes the bounds wide on one side, so their middle would hide it. */
  private long follow(Sample sample, int before) {
    long drift = (long) (MAX_DRIFT * Math.abs(sample.reading() - readings[before]));
    long likely = Math.clamp(sample.likely(), offsets[before] - drift, offsets[before] + drift);
    return Math.clamp(likely, sample.least(), sample.most());
  }

  long errorNanos() {
    return errorNanos;
  }

  /** Returns what the reference clock showed when this one showed a reading. */
  long align(long reading) {
    int found = Arrays.binarySearch(readings, reading);
    int after = found >= 0 ? found : -found - 1;
    if (after == 0 || after == readings.length) {
      return reading + offsets[Math.max(0, after - 1)];
    }
    double part =
        (double) (reading - readings[after - 1]) / (readings[after] - readings[after - 1]);
    return reading + offsets[after - 1] + (long) (part * (offsets[after] - offsets[after - 1]));
  }
}
