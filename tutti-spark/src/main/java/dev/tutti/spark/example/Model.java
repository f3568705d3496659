package dev.tutti.spark.example;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * The shape of a softmax model, and its arithmetic. A feature's weights for all classes lie side by
 * side, so a sparse sample touches few cache lines. The intercepts come last.
 */
record Model(int features, int classes) implements Serializable {
  /** L-BFGS keeps about 25 vectors of this length on each rank: 10 GB at the limit. */
  private static final long MAX_WEIGHTS = 50_000_000;

  Model {
    if (classes < 2) {
      throw new IllegalArgumentException("The data must have two classes or more");
    }
    if ((features + 1L) * classes > MAX_WEIGHTS) {
      throw new IllegalArgumentException(
          "%d features and %d classes are more than the limit of %d weights"
              .formatted(features, classes, MAX_WEIGHTS));
    }
  }

  int weights() {
    return intercepts() + classes;
  }

  /** Returns where the intercepts start. */
  int intercepts() {
    return features * classes;
  }

  /** Adds the samples' gradients of the cross-entropy to {@code gradient}, and returns its sum. */
  double addLoss(List<Sample> samples, double[] weights, double[] gradient) {
    double[] scores = new double[classes];
    double loss = 0;
    for (Sample sample : samples) {
      score(sample, weights, scores);
      loss += toErrors(scores, sample.label());
      addScaled(1, scores, 0, gradient, intercepts());
      for (int i = 0; i < sample.indices().length; i++) {
        addScaled(sample.values()[i], scores, 0, gradient, sample.indices()[i] * classes);
      }
    }
    return loss;
  }

  boolean isRight(Sample sample, double[] weights) {
    double[] scores = new double[classes];
    score(sample, weights, scores);
    return best(scores) == sample.label();
  }

  private void score(Sample sample, double[] weights, double[] scores) {
    System.arraycopy(weights, intercepts(), scores, 0, classes);
    for (int i = 0; i < sample.indices().length; i++) {
      addScaled(sample.values()[i], weights, sample.indices()[i] * classes, scores, 0);
    }
  }

  /** Turns scores into the loss's derivatives by them, and returns the loss. */
  private double toErrors(double[] scores, int label) {
    double highest = scores[best(scores)];
    double margin = highest - scores[label];
    double sum = 0;
    for (int k = 0; k < classes; k++) {
      scores[k] = Math.exp(scores[k] - highest);
      sum += scores[k];
    }
    double total = sum;
    Arrays.setAll(scores, k -> scores[k] / total);
    scores[label] -= 1;
    return Math.log(total) + margin;
  }

  private int best(double[] scores) {
    int best = 0;
    for (int k = 1; k < classes; k++) {
      best = scores[k] > scores[best] ? k : best;
    }
    return best;
  }

  /** Adds a multiple of one value for each class to another. */
  void addScaled(double factor, double[] from, int fromOffset, double[] to, int toOffset) {
    for (int k = 0; k < classes; k++) {
      to[toOffset + k] += factor * from[fromOffset + k];
    }
  }
}
