package dev.tutti.spark.example;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Samples, and the shape of the model that fits them. */
record TrainingSet(JavaRDD<Sample> samples, Model model) {
  /**
   * Generates the same samples for any number of partitions. Each feature leans towards one class,
   * by less than its noise, so that the classes overlap.
   *
   * @param present how many features of a sample are not zero
   */
  static TrainingSet generate(
      JavaSparkContext spark, Model model, int rows, int present, int partitions) {
    List<Integer> seeds = IntStream.range(0, rows).boxed().toList();
    return new TrainingSet(
        spark.parallelize(seeds, partitions).map(seed -> sample(model, present, seed)), model);
  }

  private static Sample sample(Model model, int present, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int label = random.nextInt(model.classes());
    int stride = model.features() / present;
    int[] indices = new int[present];
    double[] values = new double[present];
    for (int i = 0; i < present; i++) {
      indices[i] = i * stride + random.nextInt(stride);
      values[i] = random.nextGaussian() + (indices[i] % model.classes() == label ? 0.9 : 0);
    }
    return new Sample(label, indices, values);
  }

  TrainingSet repartition(int partitions) {
    return new TrainingSet(samples.repartition(partitions), model);
  }

  static List<Sample> toList(Iterator<Sample> rows) {
    List<Sample> samples = new ArrayList<>();
    rows.forEachRemaining(samples::add);
    return samples;
  }
}
