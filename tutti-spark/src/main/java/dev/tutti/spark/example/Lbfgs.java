package dev.tutti.spark.example;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Limited-memory BFGS with a backtracking line search, for convex functions. Every rank runs it on
 * the same numbers, so all take the same steps and only the objective has to communicate.
 */
final class Lbfgs {
  interface Objective {
    /** Returns the value at a point, and writes the gradient there. */
    double evaluate(double[] point, double[] gradient);
  }

  private static final int MEMORY = 10;
  private static final int MAX_HALVINGS = 40;
  private static final double SUFFICIENT_DECREASE = 1e-4;
  private static final double GRADIENT_TOLERANCE = 1e-7;

  /** One past step, and the change of the gradient along it. */
  private static final class Correction {
    final double[] step;
    final double[] change;
    final double curvature;
    double share;

    Correction(double[] step, double[] change) {
      this.step = step;
      this.change = change;
      curvature = dot(step, change);
    }
  }

  private final Objective objective;
  private final Deque<Correction> newestFirst = new ArrayDeque<>();
  private double[] point;
  private double[] gradient;
  private double value;

  /** Starts at the origin. */
  Lbfgs(Objective objective, int dimensions) {
    this.objective = objective;
    point = new double[dimensions];
    gradient = new double[dimensions];
    value = objective.evaluate(point, gradient);
  }

  double[] point() {
    return point;
  }

  double value() {
    return value;
  }

  /** Takes a step, and returns false instead if the minimum is reached. */
  boolean step() {
    if (Math.sqrt(dot(gradient, gradient)) < GRADIENT_TOLERANCE) {
      return false;
    }
    double[] uphill = newtonStep();
    double slope = dot(uphill, gradient);
    double[] nextGradient = new double[point.length];
    double length = 1;
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++) {
      double[] next = plus(point, -length, uphill);
      double nextValue = objective.evaluate(next, nextGradient);
      if (nextValue < value - SUFFICIENT_DECREASE * length * slope) {
        remember(new Correction(plus(next, -1, point), plus(nextGradient, -1, gradient)));
        point = next;
        gradient = nextGradient;
        value = nextValue;
        return true;
      }
      length /= 2;
    }
    return false;
  }

  /** Multiplies the gradient by the estimated inverse Hessian: the two-loop recursion. */
  private double[] newtonStep() {
    double[] result = gradient;
    for (Correction each : newestFirst) {
      each.share = dot(each.step, result) / each.curvature;
      result = plus(result, -each.share, each.change);
    }
    Correction newest = newestFirst.peekFirst();
    if (newest != null) {
      result = plus(result, newest.curvature / dot(newest.change, newest.change) - 1, result);
    }
    for (Correction each : newestFirst.reversed()) {
      result = plus(result, each.share - dot(each.change, result) / each.curvature, each.step);
    }
    return result;
  }

  private void remember(Correction correction) {
    if (correction.curvature > 0) {
      newestFirst.addFirst(correction);
    }
    if (newestFirst.size() > MEMORY) {
      newestFirst.removeLast();
    }
  }

  private static double[] plus(double[] a, double factor, double[] b) {
    double[] sum = new double[a.length];
    Arrays.setAll(sum, i -> a[i] + factor * b[i]);
    return sum;
  }

  private static double dot(double[] a, double[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    return sum;
  }
}
