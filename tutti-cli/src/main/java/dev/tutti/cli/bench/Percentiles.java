package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.cli.report.Metric;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/** The times of single calls, in memory that does not grow with their number. */
final class Percentiles {
  private static final int SIGNIFICANT_DIGITS = 3;

  private final Histogram nanos = new Histogram(SIGNIFICANT_DIGITS);

  void record(long callNanos) {
    nanos.recordValue(callNanos);
  }

  /** Returns the figures over the calls of all ranks, which make this call together. */
  Map<Metric, Double> combine(Communicator world) {
    ByteBuffer own = ByteBuffer.allocate(nanos.getNeededByteBufferCapacity());
    int length = nanos.encodeIntoCompressedByteBuffer(own);
    Histogram all = new Histogram(SIGNIFICANT_DIGITS);
    for (byte[] each : world.allGatherBytes(Arrays.copyOf(own.array(), length))) {
      try {
        all.add(Histogram.decodeFromCompressedByteBuffer(ByteBuffer.wrap(each), 0));
      } catch (DataFormatException e) {
        throw new IllegalStateException("a rank's histogram arrived damaged", e);
      }
    }
    return Map.of(
        Metric.P50_US, all.getValueAtPercentile(50) / 1e3,
        Metric.P90_US, all.getValueAtPercentile(90) / 1e3,
        Metric.P99_US, all.getValueAtPercentile(99) / 1e3,
        Metric.P999_US, all.getValueAtPercentile(99.9) / 1e3,
        Metric.MAX_US, all.getMaxValue() / 1e3);
  }
}
