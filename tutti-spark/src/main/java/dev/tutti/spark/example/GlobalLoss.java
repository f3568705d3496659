package dev.tutti.spark.example;

import static dev.tutti.ReduceOp.SUM;

import dev.tutti.Communicator;
import java.util.Arrays;
import java.util.List;

/**
 * The mean cross-entropy of all ranks' samples, plus an L2 penalty. As in MLlib, a point holds the
 * weights of standardized features, and the intercepts go unpunished. The weights are converted in
 * place of the samples, which therefore stay sparse.
 */
final class GlobalLoss implements Lbfgs.Objective {
  /** A smaller deviation, relative to the mean, is only rounding in a constant feature. */
  private static final double LEAST_DEVIATION = 1e-12;

  private final Communicator comm;
  private final Model model;
  private final List<Sample> samples;
  private final double penalty;
  private final long count;
  private final double[] means;
  private final double[] scales;

  GlobalLoss(Communicator comm, Model model, List<Sample> samples, double penalty) {
    this.comm = comm;
    this.model = model;
    this.samples = samples;
    this.penalty = penalty;
    count = comm.allReduce(samples.size(), SUM);
    double[] sums = sumByFeature((_, value) -> value);
    means = Arrays.stream(sums).map(sum -> sum / count).toArray();
    scales = inverseDeviations();
  }

  private interface Term {
    double of(int feature, double value);
  }

  private double[] inverseDeviations() {
    double[] present = sumByFeature((_, _) -> 1);
    double[] squares = sumByFeature((j, value) -> Math.pow(value - means[j], 2));
    double[] inverses = new double[model.features()];
    for (int j = 0; j < inverses.length; j++) {
      double ofZeros = (count - present[j]) * means[j] * means[j];
      double deviation = Math.sqrt((squares[j] + ofZeros) / (count - 1));
      inverses[j] = deviation > LEAST_DEVIATION * Math.abs(means[j]) ? 1 / deviation : 0;
    }
    return inverses;
  }

  private double[] sumByFeature(Term term) {
    double[] sums = new double[model.features()];
    for (Sample sample : samples) {
      for (int i = 0; i < sample.indices().length; i++) {
        sums[sample.indices()[i]] += term.of(sample.indices()[i], sample.values()[i]);
      }
    }
    comm.allReduce(sums, SUM);
    return sums;
  }

  /** Returns the weights that a point stands for, which apply to the features as they are. */
  double[] weightsAt(double[] point) {
    double[] weights = new double[point.length];
    model.addScaled(1, point, model.intercepts(), weights, model.intercepts());
    for (int j = 0; j < model.features(); j++) {
      int row = j * model.classes();
      model.addScaled(scales[j], point, row, weights, row);
      model.addScaled(-means[j], weights, row, weights, model.intercepts());
    }
    return weights;
  }

  @Override
  public double evaluate(double[] point, double[] gradient) {
    double[] sums = new double[point.length + 1];
    sums[point.length] = model.addLoss(samples, weightsAt(point), sums);
    comm.allReduce(sums, SUM); // An evaluation's only call: the gradient, and then the loss.

    Arrays.fill(gradient, 0);
    model.addScaled(1.0 / count, sums, model.intercepts(), gradient, model.intercepts());
    for (int j = 0; j < model.features(); j++) {
      int row = j * model.classes();
      model.addScaled(-means[j], sums, model.intercepts(), sums, row);
      model.addScaled(scales[j] / count, sums, row, gradient, row);
      model.addScaled(penalty, point, row, gradient, row);
    }
    double squares = Arrays.stream(point, 0, model.intercepts()).map(w -> w * w).sum();
    return sums[point.length] / count + penalty / 2 * squares;
  }

  /** Returns the share of all ranks' samples that some weights classify rightly. */
  double accuracy(double[] weights) {
    long right = samples.stream().filter(sample -> model.isRight(sample, weights)).count();
    return (double) comm.allReduce(right, SUM) / count;
  }
}
