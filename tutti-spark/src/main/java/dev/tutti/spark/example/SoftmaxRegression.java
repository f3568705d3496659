package dev.tutti.spark.example;

import dev.tutti.spark.TuttiSpark;
import java.io.IOException;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.feature.LabeledPoint;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.SparkSession;

/** Trains a softmax classifier by L-BFGS, in one Spark stage however many iterations it takes. */
public final class SoftmaxRegression {
  /** How well a model fits its training data. The loss includes the penalty. */
  record Fit(double loss, double accuracy, int iterations) implements Serializable {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "loss %.6f, accuracy %.2f%%, after %d iterations",
          loss,
          100 * accuracy,
          iterations);
    }
  }

  private SoftmaxRegression() {}

  /** The whole of the distributed part: each rank keeps its samples and a copy of the model. */
  static Fit train(TrainingSet data, double penalty, int maxIterations) {
    Model model = data.model();
    return TuttiSpark.on(data.samples())
        .run(
            (comm, rows) -> {
              GlobalLoss loss = new GlobalLoss(comm, model, TrainingSet.toList(rows), penalty);
              Lbfgs search = new Lbfgs(loss, model.weights());
              int iterations = 0;
              while (iterations < maxIterations && search.step()) {
                iterations++;
              }
              double[] weights = loss.weightsAt(search.point());
              return new Fit(search.value(), loss.accuracy(weights), iterations);
            })
        .getFirst();
  }

  /** Minimizes the same function with MLlib. */
  static Fit trainWithMllib(
      SparkSession spark, TrainingSet data, double penalty, int maxIterations) {
    int features = data.model().features();
    var points =
        data.samples()
            .map(
                each ->
                    new LabeledPoint(
                        each.label(), Vectors.sparse(features, each.indices(), each.values())));
    var summary =
        new LogisticRegression()
            .setFamily("multinomial")
            .setRegParam(penalty)
            .setMaxIter(maxIterations)
            .fit(spark.createDataFrame(points, LabeledPoint.class))
            .summary();
    double[] losses = summary.objectiveHistory();
    return new Fit(losses[losses.length - 1], summary.accuracy(), summary.totalIterations());
  }

  public static void main(String[] arguments) {
    try {
      run(new Options(arguments));
    } catch (Exception e) {
      // Spark wraps what a task threw in pages of its own frames.
      System.err.println("softmax: " + ExceptionUtils.getRootCauseMessage(e));
      System.exit(1);
    }
  }

  private static void run(Options options) throws IOException {
    try (SparkSession spark = SparkSession.builder().appName("Tutti softmax").getOrCreate()) {
      JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
      int ranks = Objects.requireNonNullElse(options.ranks, context.defaultParallelism());
      TrainingSet data =
          options.file == null
              ? TrainingSet.generate(context, new Model(50, 5), 20_000, 25, ranks)
              : DataFile.read(spark, options.file, options.label).repartition(ranks);
      System.out.printf(
          "%d samples, %d features, %d classes, %d ranks%n",
          data.samples().cache().count(), data.model().features(), data.model().classes(), ranks);
      System.out.println("Tutti: " + train(data, options.penalty, options.iterations));
      if (options.mllib) {
        System.out.println(
            "MLlib: " + trainWithMllib(spark, data, options.penalty, options.iterations));
      }
    }
  }
}
