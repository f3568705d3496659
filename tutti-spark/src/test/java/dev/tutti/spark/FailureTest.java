package dev.tutti.spark;

import static dev.tutti.ReduceOp.SUM;
import static dev.tutti.spark.Sparks.ranks;
import static dev.tutti.spark.Sparks.sums;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.PeerFailedException;
import dev.tutti.Span;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tutti's timeout stays at ten minutes, so a rank that is not freed fails its test. */
@Tag("long")
class FailureTest {
  private static final Queue<Integer> CULPRITS = new ConcurrentLinkedQueue<>();
  private static final CountDownLatch BLOCKED = new CountDownLatch(4);
  private static final CountDownLatch ADDRESS_KNOWN = new CountDownLatch(1);

  private static JavaSparkContext spark;

  @BeforeAll
  static void start() {
    spark = new JavaSparkContext(Sparks.conf("local[4]"));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @AfterEach
  void everySlotIsFreeAgainAndNoThreadIsLeft() throws InterruptedException {
    assertThat(sums(TuttiSpark.on(ranks(spark, 4)))).containsExactly(6L, 6L, 6L, 6L);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("tutti")) {
        thread.join(20_000);
        assertThat(thread.isAlive()).as(thread.getName()).isFalse();
      }
    }
  }

  @Test
  void theStageIsRetriedAfterARankFails() {
    List<Long> attempts =
        TuttiSpark.on(ranks(spark, 3))
            .run(
                (comm, _) -> {
                  long attempt = TaskContext.get().stageAttemptNumber();
                  if (attempt == 0 && comm.rank() == 1) {
                    comm.abort(); // Before Spark knows, so that the others surely name this rank.
                    while (CULPRITS.size() < 2) {
                      Thread.sleep(10);
                    }
                    throw new IOException("the first attempt fails");
                  }
                  try {
                    return comm.allReduce(attempt, SUM);
                  } catch (PeerFailedException e) {
                    CULPRITS.add(e.rank());
                    throw e;
                  }
                });
    assertThat(attempts).containsExactly(3L, 3L, 3L);
    assertThat(CULPRITS).containsExactly(1, 1);
  }

  @Test
  void theDriverLearnsTheFirstCause() {
    RankFunction<Integer, Long> function =
        (comm, _) -> {
          if (comm.rank() == 2) {
            throw new IOException("row 17 is bad");
          }
          return comm.allReduce(1, SUM);
        };
    assertThatThrownBy(() -> TuttiSpark.on(ranks(spark, 4)).run(function))
        .hasMessageContaining("java.io.IOException: row 17 is bad");
  }

  @Test
  void cancellingFreesRanksInAnyGroup() throws InterruptedException {
    JavaFutureAction<Long> job =
        TuttiSpark.on(ranks(spark, 4))
            .mapPartitions(
                (comm, rows) -> {
                  try (Communicator pair = comm.split(comm.rank() / 2, 0)) {
                    BLOCKED.countDown();
                    Communicator group = comm.rank() < 2 ? comm : pair;
                    group.receive(Span.of(new int[1]), Communicator.ANY_RANK, 0);
                  }
                  return rows;
                })
            .countAsync();
    assertThat(BLOCKED.await(60, SECONDS)).isTrue();
    assertThat(job.cancel(false)).isTrue();
  }

  @Test
  void cancellingFreesRanksThatWaitAtTheStore() throws InterruptedException {
    JavaRDD<Integer> rows =
        ranks(spark, 3)
            .mapPartitions(
                each -> {
                  if (TaskContext.getPartitionId() == 1) {
                    BarrierTaskContext.get().allGather(""); // Takes the address, and never comes.
                    ADDRESS_KNOWN.countDown();
                    while (true) {
                      TaskContext.get().killTaskIfInterrupted();
                      Thread.sleep(10);
                    }
                  }
                  return each;
                });
    JavaFutureAction<Long> job = TuttiSpark.on(rows).mapPartitions((_, each) -> each).countAsync();
    assertThat(ADDRESS_KNOWN.await(60, SECONDS)).isTrue();
    Thread.sleep(500);
    assertThat(job.cancel(false)).isTrue();
  }

  @Test
  void aPartitionThatCannotBeReadFreesTheRanksAtSparksBarrier() {
    JavaRDD<Integer> rows =
        ranks(spark, 3)
            .mapPartitions(
                each -> {
                  if (TaskContext.getPartitionId() == 1) {
                    throw new IOException("the disk is gone");
                  }
                  return each;
                });
    assertThatThrownBy(() -> sums(TuttiSpark.on(rows))).hasMessageContaining("the disk is gone");
  }

  @Test
  void aBadSettingIsNamed() {
    assertThatThrownBy(() -> sums(TuttiSpark.on(ranks(spark, 2)).set("TUTTI_STREAMS", "many")))
        .hasMessageContaining("TUTTI_STREAMS");
  }
}
