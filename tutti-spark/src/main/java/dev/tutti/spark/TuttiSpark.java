package dev.tutti.spark;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * Runs a function on all partitions at once, each as one rank of a communicator.
 *
 * {@snippet :
 * List<Long> totals =
 *     TuttiSpark.on(rdd).run((comm, rows) -> comm.allReduce(count(rows), ReduceOp.SUM));
 * }
 *
 * <p>A rank's number is its partition's. If one fails, Spark runs all of them again, so the
 * function must be safe to repeat. Instances are immutable.
 */
public final class TuttiSpark<T> {
  private static final Duration MEETING_TIMEOUT = Duration.ofMinutes(10);

  private final RDD<T> rdd;
  private final Map<String, String> variables;
  private final Duration meetingTimeout;
  private final @Nullable Duration slotTimeout;

  private TuttiSpark(
      RDD<T> rdd,
      Map<String, String> variables,
      Duration meetingTimeout,
      @Nullable Duration slotTimeout) {
    this.rdd = rdd;
    this.variables = variables;
    this.meetingTimeout = meetingTimeout;
    this.slotTimeout = slotTimeout;
  }

  public static <T> TuttiSpark<T> on(RDD<T> rdd) {
    return new TuttiSpark<>(Objects.requireNonNull(rdd, "rdd"), Map.of(), MEETING_TIMEOUT, null);
  }

  public static <T> TuttiSpark<T> on(JavaRDD<T> rdd) {
    return on(rdd.rdd());
  }

  public static <K, V> TuttiSpark<Tuple2<K, V>> on(JavaPairRDD<K, V> rdd) {
    return on(rdd.rdd());
  }

  public static <T> TuttiSpark<T> on(Dataset<T> dataset) {
    return on(dataset.rdd());
  }

  /**
   * Returns a copy in which every rank has a variable that Tutti reads, such as {@code
   * TUTTI_TRANSPORTS}. It wins over the executors' environment and over Spark's settings.
   */
  public TuttiSpark<T> set(String name, Object value) {
    Map<String, String> more = new HashMap<>(variables);
    more.put(Objects.requireNonNull(name, "name"), Objects.requireNonNull(value, name).toString());
    return new TuttiSpark<>(rdd, more, meetingTimeout, slotTimeout);
  }

  /** Returns a copy in which no wait of Tutti's, at start-up or in a call, lasts longer. */
  public TuttiSpark<T> timeout(Duration timeout) {
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("The timeout is " + timeout + ", but must be positive");
    }
    return new TuttiSpark<>(rdd, variables, timeout, slotTimeout)
        .set("TUTTI_TIMEOUT", timeout.toNanos() + "ns");
  }

  /** Returns a copy that waits this long for executors to bring a slot for every partition. */
  public TuttiSpark<T> waitForSlots(Duration timeout) {
    return new TuttiSpark<>(
        rdd, variables, meetingTimeout, Objects.requireNonNull(timeout, "timeout"));
  }

  /**
   * Runs the function on every partition, and returns the results in order of rank.
   *
   * @throws IllegalStateException if Spark cannot run all partitions at once
   */
  public <R extends @Nullable Object> List<R> run(RankFunction<T, R> function) {
    return mapPartitions(singly(Objects.requireNonNull(function, "function"))).collect();
  }

  /**
   * Returns an RDD whose partition r holds what rank r's iterator yields. It is computed when it is
   * first needed. The iterators may go on using the communicator.
   *
   * @throws IllegalStateException if Spark cannot run all partitions at once
   */
  public <R extends @Nullable Object> JavaRDD<R> mapPartitions(
      RankFunction<T, Iterator<R>> function) {
    Objects.requireNonNull(function, "function");
    Slots.require(rdd, slotTimeout);
    JobSettings settings = JobSettings.of(rdd.context(), variables, meetingTimeout);
    RDD<Tuple2<Integer, R>> byRank =
        rdd.barrier()
            .mapPartitions(
                new BarrierFunction<>(function, settings), false, ClassTag.apply(Tuple2.class));
    // Spark retries a barrier stage only if it ends in a shuffle. That also keeps later steps,
    // such as take or a partly lost cache, from running some ranks without the others.
    return JavaPairRDD.fromJavaRDD(byRank.toJavaRDD())
        .partitionBy(new HashPartitioner(rdd.getNumPartitions()))
        .values();
  }

  private static <T, R extends @Nullable Object> RankFunction<T, Iterator<R>> singly(
      RankFunction<T, R> function) {
    return (comm, rows) -> Collections.singleton(function.call(comm, rows)).iterator();
  }
}
