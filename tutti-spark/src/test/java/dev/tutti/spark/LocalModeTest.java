package dev.tutti.spark;

import static dev.tutti.ReduceOp.SUM;
import static dev.tutti.spark.Sparks.ranks;
import static dev.tutti.spark.Sparks.sums;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.ReduceOp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import scala.Tuple2;

/** Four tasks in one executor, which is this JVM. */
class LocalModeTest {
  private static final CyclicBarrier BOTH_JOBS = new CyclicBarrier(4);

  private static JavaSparkContext spark;

  @BeforeAll
  static void start() {
    spark = new JavaSparkContext(Sparks.conf("local[4]"));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @Test
  void emptyPartitionsAreRanksTooAndNeedNoJvmFlags() {
    assertThat(ModuleLayer.boot().findModule("jdk.incubator.vector")).isEmpty();
    assertThat(sums(TuttiSpark.on(spark.parallelize(List.of(5, 7), 4))))
        .containsExactly(12L, 12L, 12L, 12L);
  }

  @Test
  void takesPairsAndATimeout() {
    var pairs = Sparks.ranks(spark, 2).mapToPair(rank -> new Tuple2<>(rank, 10L + rank));
    var job = TuttiSpark.on(pairs);

    List<Long> sums =
        job.timeout(Duration.ofMinutes(5))
            .run((comm, rows) -> comm.allReduce(rows.next()._2(), ReduceOp.SUM));

    assertThat(sums).containsExactly(21L, 21L);
    assertThatThrownBy(() -> job.timeout(Duration.ZERO)).hasMessageContaining("must be positive");
  }

  @Test
  void tooFewSlotsAreRefusedBeforeAnyJobStarts() {
    assertThatIllegalStateException()
        .isThrownBy(() -> sums(TuttiSpark.on(ranks(spark, 5))))
        .withMessageContainingAll("5 partitions", "has 4", "repartition(4)", "local[5]");
  }

  @Test
  void noPartitionsGiveNoResults() {
    assertThat(sums(TuttiSpark.on(spark.<Integer>emptyRDD()))).isEmpty();
  }

  @Test
  @Tag("long")
  void oneRankMayReturnNull() {
    assertThat(TuttiSpark.on(ranks(spark, 1)).<String>run((_, _) -> null)).containsOnlyNulls();
  }

  @Test
  @Tag("long")
  void lazyIteratorsKeepTheCommunicatorAndTheirPartitions() {
    JavaRDD<Long> results =
        TuttiSpark.on(ranks(spark, 3))
            .mapPartitions(
                (comm, rows) -> {
                  long own = rows.next();
                  return LongStream.of(1, 10).map(n -> comm.allReduce(n, SUM) + own).iterator();
                });
    assertThat(results.first()).isEqualTo(3); // Spark refuses this on a bare barrier stage.
    assertThat(results.glom().collect())
        .containsExactly(List.of(3L, 30L), List.of(4L, 31L), List.of(5L, 32L));
  }

  @Test
  @Tag("long")
  void twoJobsRunAtOnce() {
    var first =
        CompletableFuture.supplyAsync(() -> sumBesideAnotherJob(1), Thread::startVirtualThread);
    assertThat(sumBesideAnotherJob(100)).containsExactly(200L, 200L);
    assertThat(first.join()).containsExactly(2L, 2L);
  }

  private static List<Long> sumBesideAnotherJob(long value) {
    return TuttiSpark.on(ranks(spark, 2))
        .run(
            (comm, _) -> {
              BOTH_JOBS.await(60, SECONDS);
              return comm.allReduce(value, SUM);
            });
  }
}
