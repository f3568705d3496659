package dev.tutti.spark;

import dev.tutti.TuttiException;
import java.time.Duration;
import java.util.Objects;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.resource.ResourceProfile;
import org.jspecify.annotations.Nullable;

/** Checks that all ranks can run at once. Spark would take ten minutes to say that they cannot. */
final class Slots {
  private static final String REGISTRATION_TIME =
      "spark.scheduler.maxRegisteredResourcesWaitingTime";
  private static final long LEAST_WAIT_MILLIS = 3000;
  private static final long POLL_MILLIS = 50;

  private Slots() {}

  static void require(RDD<?> rdd, @Nullable Duration timeout) {
    SparkContext spark = rdd.context();
    if (!spark.isLocal() && spark.getConf().getBoolean("spark.dynamicAllocation.enabled", false)) {
      throw new IllegalStateException(
          "Tutti runs its ranks as a barrier stage, which Spark refuses under dynamic allocation. Set spark.dynamicAllocation.enabled to false.");
    }
    int ranks = rdd.getNumPartitions();
    ResourceProfile profile =
        Objects.requireNonNullElse(
            rdd.getResourceProfile(), spark.resourceProfileManager().defaultResourceProfile());
    Duration wait = spark.isLocal() ? Duration.ZERO : patience(spark, timeout);
    long startNanos = System.nanoTime();
    int slots;
    while ((slots = spark.maxNumConcurrentTasks(profile)) < ranks) {
      if (Duration.ofNanos(System.nanoTime() - startNanos).compareTo(wait) >= 0) {
        throw tooFew(slots, ranks, spark.isLocal());
      }
      nap();
    }
  }

  /** A new context returns before its executors have registered, so they get Spark's own time. */
  private static Duration patience(SparkContext spark, @Nullable Duration chosen) {
    if (chosen != null) {
      return chosen;
    }
    long ageMillis = System.currentTimeMillis() - spark.startTime();
    long leftMillis = spark.getConf().getTimeAsMs(REGISTRATION_TIME, "30s") - ageMillis;
    return Duration.ofMillis(Math.max(LEAST_WAIT_MILLIS, leftMillis));
  }

  private static IllegalStateException tooFew(int slots, int ranks, boolean local) {
    String fewer = slots == 0 ? "" : "call repartition(%d) on the data, or ".formatted(slots);
    String more =
        local
            ? "use a master with more threads, such as local[%d]".formatted(ranks)
            : "add executors or cores. If executors are still starting, allow longer with waitForSlots";
    return new IllegalStateException(
        "Tutti needs a task slot for each of the %d partitions at once, but Spark has %d: %s%s."
            .formatted(ranks, slots, fewer, more));
  }

  private static void nap() {
    try {
      Thread.sleep(POLL_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TuttiException("Interrupted while waiting for executors", e);
    }
  }
}
