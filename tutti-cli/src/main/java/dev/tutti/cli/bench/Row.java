package dev.tutti.cli.bench;

import dev.tutti.cli.report.Measurement;
import dev.tutti.cli.report.Metric;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The results for one size. */
record Row(Trial trial, Half outOfPlace, Half inPlace) {
  /**
   * The results in place, or out of place. Bandwidths are in GB/s.
   *
   * @param singleCalls empty without {@code --percentiles}
   * @param wrong the wrong elements on all ranks, or empty if none was checked
   */
  record Half(
      Timing timing,
      Map<Metric, Double> singleCalls,
      double algorithmBandwidth,
      double busBandwidth,
      OptionalLong wrong) {
    static Half of(
        Trial trial, Timing timing, Map<Metric, Double> singleCalls, OptionalLong wrong) {
      double bandwidth = trial.movedBytes() / timing.micros() / 1e3;
      return new Half(
          timing,
          singleCalls,
          bandwidth,
          bandwidth * trial.operation.busFactor(trial.comm.size()),
          wrong);
    }
  }

  List<Measurement> measurements() {
    return List.of(measurement(outOfPlace, false), measurement(inPlace, true));
  }

  private Measurement measurement(Half half, boolean isInPlace) {
    Map<Metric, Double> figures = new EnumMap<>(Metric.class);
    figures.putAll(half.singleCalls);
    figures.put(Metric.TIME_US, half.timing.micros());
    figures.put(Metric.ALGBW_GB_S, half.algorithmBandwidth);
    figures.put(Metric.BUSBW_GB_S, half.busBandwidth);
    half.wrong.ifPresent(count -> figures.put(Metric.WRONG, (double) count));
    return new Measurement(
        trial.bytes(), trial.count, typeName(), operatorName(), trial.root, isInPlace, figures);
  }

  String typeName() {
    return Vocabulary.TYPES.nameOf(trial.type);
  }

  String operatorName() {
    if (trial.operation.reduces()) {
      return Vocabulary.OPERATORS.nameOf(trial.op);
    }
    return trial.operation == Operation.HYPERCUBE ? "" : "none";
  }
}
