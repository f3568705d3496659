package dev.tutti.spark.example;

import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.spark.TuttiSpark;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Times Tutti beside broadcast and treeAggregate on two executors, and checks both's results. */
public final class SpeedComparison {
  private static final int RANKS = 2;
  private static final int DOUBLES = 1_000_000;
  private static final int CLASSES = 10;
  private static final int ITERATIONS = 100;
  private static final int SAMPLES = 10_000;
  private static final int FEATURES_PRESENT = 20;
  private static final double RATE = 0.01;

  private SpeedComparison() {}

  public static void main(String[] arguments) throws InterruptedException {
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Tutti speed"))) {
      JavaRDD<Integer> ranks = spark.parallelize(List.of(0, 1), RANKS);
      awaitTwoExecutors(ranks);
      // Spark's side is warm when its training is timed, and Tutti's has never run.
      double sparkExchangeMillis = exchangeWithTreeAggregate(ranks);
      compareTraining(spark);
      report("Exchange of a million doubles, ms", sparkExchangeMillis, exchangeWithTutti(ranks));
    }
  }

  /** Uses Spark's plain tasks, which leave Tutti's classes unloaded. */
  private static void awaitTwoExecutors(JavaRDD<Integer> ranks) throws InterruptedException {
    for (int tries = 0; tries < 600; tries++) {
      if (ranks.map(_ -> SparkEnv.get().executorId()).distinct().count() == RANKS) {
        return;
      }
      Thread.sleep(100);
    }
    throw new IllegalStateException("The comparison needs two executors of one core each");
  }

  private static void compareTraining(JavaSparkContext spark) {
    Model model = new Model(DOUBLES / CLASSES - 1, CLASSES);
    JavaRDD<List<Sample>> blocks =
        TrainingSet.generate(spark, model, SAMPLES, FEATURES_PRESENT, RANKS).samples().glom();
    blocks = blocks.<List<Sample>>map(List::copyOf).cache();
    blocks.count();

    long startNanos = System.nanoTime();
    double[] tutti = Descent.withTutti(blocks, model, RATE, ITERATIONS);
    long middleNanos = System.nanoTime();
    double[] usual = Descent.withTreeAggregate(blocks, model, RATE, ITERATIONS);
    long endNanos = System.nanoTime();

    requireSame(usual, tutti);
    report(
        ITERATIONS + " iterations of training, s",
        (endNanos - middleNanos) / 1e9,
        (middleNanos - startNanos) / 1e9);
  }

  private static double exchangeWithTreeAggregate(JavaRDD<Integer> ranks) {
    double[] weights = randomDoubles();
    return medianMillis(
        () ->
            Descent.broadcastAndAggregate(
                ranks,
                weights,
                (_, shared, sums) -> System.arraycopy(shared, 0, sums, 0, DOUBLES)));
  }

  private static double exchangeWithTutti(JavaRDD<Integer> ranks) {
    return TuttiSpark.on(ranks)
        .run(
            (comm, _) -> {
              Span own = Span.of(randomDoubles());
              double[] sums = new double[DOUBLES];
              double millis =
                  medianMillis(
                      () -> {
                        comm.allReduce(own, Span.of(sums), ReduceOp.SUM);
                        return sums;
                      });
              return comm.allReduce(millis, ReduceOp.MAX);
            })
        .getFirst();
  }

  /** Returns the median time of an exchange, after as many for warming up. */
  private static double medianMillis(Supplier<double[]> exchange) {
    long[] nanos = new long[2 * ITERATIONS];
    double[] sums = {};
    for (int i = 0; i < nanos.length; i++) {
      long startNanos = System.nanoTime();
      sums = exchange.get();
      nanos[i] = System.nanoTime() - startNanos;
    }
    requireSame(Arrays.stream(randomDoubles()).map(each -> RANKS * each).toArray(), sums);
    Arrays.sort(nanos, ITERATIONS, nanos.length);
    return nanos[ITERATIONS + ITERATIONS / 2] / 1e6;
  }

  private static double[] randomDoubles() {
    return new SplittableRandom(1).doubles(DOUBLES).toArray();
  }

  private static void requireSame(double[] expected, double[] actual) {
    for (int i = 0; i < expected.length; i++) {
      if (!(Math.abs(expected[i] - actual[i]) <= 1e-9)) {
        throw new IllegalStateException(
            "Element %d is %s, but should be %s".formatted(i, actual[i], expected[i]));
      }
    }
  }

  private static void report(String what, double usual, double tutti) {
    System.out.printf(
        Locale.ROOT,
        "%-34s  broadcast + treeAggregate %7.2f   Tutti %6.2f   ratio %5.1f%n",
        what,
        usual,
        tutti,
        usual / tutti);
  }
}
