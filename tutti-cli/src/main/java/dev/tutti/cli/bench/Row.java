package dev.tutti.cli.bench;

import java.util.OptionalLong;

/** The results for one size. */
record Row(Trial trial, Half outOfPlace, Half inPlace) {
  /**
   * The results in place, or out of place. Bandwidths are in GB/s.
   *
   * @param wrong the wrong elements on all ranks, or empty if none was checked
   */
  record Half(Timing timing, double algorithmBandwidth, double busBandwidth, OptionalLong wrong) {
    static Half of(Trial trial, Timing timing, OptionalLong wrong) {
      double bandwidth = trial.movedBytes() / timing.micros() / 1e3;
      return new Half(
          timing, bandwidth, bandwidth * trial.operation.busFactor(trial.comm.size()), wrong);
    }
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
