package dev.tutti.spark.example;

import dev.tutti.ReduceOp;
import dev.tutti.spark.TuttiSpark;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** The same gradient descent written twice: in Spark's usual way, and with Tutti. */
final class Descent {
  /** One partition's part of an iteration. */
  interface Contribution<T> extends Serializable {
    void add(T partition, double[] weights, double[] sums);
  }

  private Descent() {}

  /**
   * Returns the weights after some steps.
   *
   * @param blocks one list of samples in each partition
   */
  static double[] withTreeAggregate(
      JavaRDD<List<Sample>> blocks, Model model, double rate, int iterations) {
    double[] weights = new double[model.weights()];
    for (int i = 0; i < iterations; i++) {
      step(weights, rate, broadcastAndAggregate(blocks, weights, model::addLoss));
    }
    return weights;
  }

  static double[] withTutti(
      JavaRDD<List<Sample>> blocks, Model model, double rate, int iterations) {
    return TuttiSpark.on(blocks)
        .run(
            (comm, rows) -> {
              List<Sample> samples = rows.next();
              double[] weights = new double[model.weights()];
              double[] gradient = new double[weights.length];
              for (int i = 0; i < iterations; i++) {
                model.addLoss(samples, weights, gradient);
                comm.allReduce(gradient, ReduceOp.SUM);
                step(weights, rate, gradient);
              }
              return comm.rank() == 0 ? weights : new double[0];
            })
        .getFirst();
  }

  /** Also clears the gradient, while it is in the cache. */
  private static void step(double[] weights, double rate, double[] gradient) {
    for (int i = 0; i < weights.length; i++) {
      weights[i] -= rate * gradient[i];
      gradient[i] = 0;
    }
  }

  /** One exchange, as MLlib makes it. The zero value is empty, so that tasks do not carry it. */
  static <T> double[] broadcastAndAggregate(
      JavaRDD<T> partitions, double[] weights, Contribution<T> contribution) {
    Broadcast<double[]> shared =
        JavaSparkContext.fromSparkContext(partitions.context()).broadcast(weights);
    double[] total =
        partitions.treeAggregate(
            new double[0],
            (sums, partition) -> {
              double[] into = sums.length == 0 ? new double[shared.value().length] : sums;
              contribution.add(partition, shared.value(), into);
              return into;
            },
            Descent::add);
    shared.destroy(false);
    return total;
  }

  private static double[] add(double[] sums, double[] more) {
    if (sums.length == 0) {
      return more;
    }
    for (int i = 0; i < more.length; i++) {
      sums[i] += more[i];
    }
    return sums;
  }
}
