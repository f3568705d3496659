package dev.tutti.simulation;

import java.lang.classfile.ClassModel;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;

/** Runs whole jobs on the real engine and control, on one thread and under a fake clock. */
final class Simulator {
  private static final int SEEDS_A_LINE = 10_000;

  private final LongFunction<?> worlds;

  Simulator() {
    this(UnaryOperator.identity());
  }

  /** Makes one that runs the product's classes as an edit leaves them. */
  Simulator(UnaryOperator<ClassModel> edit) {
    try {
      Class<?> type = new SimulatorLoader(edit).loadClass(Worlds.class.getName());
      worlds = (LongFunction<?>) type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  Report run(long seed) {
    return (Report) worlds.apply(seed);
  }

  /** Takes a seed, whose story it prints, or a first seed and a number of seeds to run. */
  public static void main(String[] args) {
    Simulator simulator = new Simulator();
    long first = Long.parseLong(args[0]);
    if (args.length == 1) {
      System.out.println(simulator.run(first));
      return;
    }
    long seeds = Long.parseLong(args[1]);
    long startNanos = System.nanoTime();
    Map<String, Long> marks = new TreeMap<>();
    long failures = 0;
    for (long seed = first; seed < first + seeds; seed++) {
      Report report = simulator.run(seed);
      report.marks().forEach(mark -> marks.merge(mark, 1L, Long::sum));
      if (!report.passed()) {
        failures++;
        System.out.println(report.summary().lines().findFirst().orElseThrow());
      }
      long done = seed - first + 1;
      if (done % SEEDS_A_LINE == 0 || done == seeds) {
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        System.out.printf("%d of %d seeds failed, in %.1f s%n", failures, done, seconds);
      }
    }
    System.out.println("Seeds that saw each rare thing: " + marks);
    System.exit(failures == 0 ? 0 : 1);
  }
}
