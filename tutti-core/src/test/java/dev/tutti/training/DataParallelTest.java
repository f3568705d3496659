package dev.tutti.training;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataParallelTest {
  private static final int[] COUNTS = {5, 3000, 0, 40, 1, 70, 70, 70, 9000, 2};

  final Tutti.Builder job = Tutti.builder();

  private static DataParallel.Builder model(Communicator comm, int... counts) {
    DataParallel.Builder builder = DataParallel.builder(comm);
    for (int i = 0; i < counts.length; i++) {
      builder.parameter("p" + i, Span.of(new float[counts[i]]));
    }
    return builder;
  }

  /** Small whole numbers, so that sums are exact in any order. */
  private static float[] ramp(int parameter, float factor) {
    float[] values = new float[COUNTS[parameter]];
    IntStream.range(0, values.length).forEach(i -> values[i] = (i + parameter) % 16 * factor);
    return values;
  }

  private static float[] floats(Span span) {
    return span.segment().toArray(JAVA_FLOAT);
  }

  @Test
  void startsFromRankZerosValues() {
    job.runThreads(
        3,
        comm -> {
          float[] weights = ramp(1, comm.rank() + 1);
          long[] counter = {7 + comm.rank()};
          DataParallel.builder(comm)
              .parameter("weights", Span.of(weights), 30, 100)
              .frozen("counter", Span.of(counter))
              .build()
              .close();
          assertThat(weights).isEqualTo(ramp(1, 1));
          assertThat(counter).containsExactly(7);
        });
  }

  @Test
  void everyRankIsToldWhichRankAndTensorDiffer() {
    CyclicBarrier together = new CyclicBarrier(3);
    job.runThreads(
        3,
        comm -> {
          boolean odd = comm.rank() == 2;
          Span six = Span.of(new float[6]);
          assertThatThrownBy(model(comm, 1).parameter("w", six, odd ? 3 : 2, odd ? 2 : 3)::build)
              .isInstanceOf(MismatchException.class)
              .hasMessageContaining("rank 2 has w FLOAT32[3, 2], but rank 0 has w FLOAT32[2, 3]");
          assertThatThrownBy(model(comm).parameter("w", odd ? Span.of(new double[6]) : six)::build)
              .hasMessageContaining("rank 2 has w FLOAT64[6]");
          assertThatThrownBy((odd ? model(comm, 1) : model(comm, 1, 2))::build)
              .hasMessageContaining("rank 2 has no more, but rank 0 has p1");
          assertThatThrownBy(model(comm).parameter("w", six, 4, 2)::build)
              .isInstanceOf(IllegalArgumentException.class)
              .hasMessageContaining("w is FLOAT32[6], but its shape is [4, 2]");
          together.await(); // The next fails the group, and with it a slower rank's earlier call.
          assertThatThrownBy(model(comm, 1).bucketBytes(odd ? 8 : 16)::build)
              .isInstanceOf(MismatchException.class)
              .hasMessageContaining("bucketBytes 8");
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1200, 1 << 20})
  void averagesWhateverTheOrderMemoryAndHook(int bucketBytes) {
    job.runThreads(
        3,
        comm -> {
          Random random = new Random(comm.rank());
          for (BucketHook hook :
              List.of(BucketHook.AVERAGE, BucketHook.FLOAT16, BucketHook.BFLOAT16)) {
            try (var parallel = model(comm, COUNTS).bucketBytes(bucketBytes).hook(hook).build()) {
              for (int step = 1; step <= 4; step++) {
                checkRandomStep(comm, parallel, random, step);
              }
            }
          }
        });
  }

  private static void checkRandomStep(
      Communicator comm, DataParallel parallel, Random random, int step) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, COUNTS.length).boxed().toList());
    Collections.shuffle(order, random);
    Span[] gradients = new Span[COUNTS.length];
    try (Arena confined = Arena.ofConfined()) {
      for (int i : order) {
        gradients[i] =
            switch (random.nextInt(3)) {
              case 0 -> Span.of(new float[COUNTS[i]]);
              case 1 -> Span.of(confined.allocate(JAVA_FLOAT, COUNTS[i]), DataType.FLOAT32);
              default -> parallel.gradient(i);
            };
        gradients[i].segment().copyFrom(Span.of(ramp(i, comm.rank() * step)).segment());
        parallel.ready(i, gradients[i]);
      }
      parallel.finish();
      order.forEach(i -> assertThat(floats(gradients[i])).isEqualTo(ramp(i, step)));
    }
  }

  @Test
  void compressionRoundsOnceEachWayAndItsSumCannotOverflow() {
    job.runThreads(
        2,
        comm -> {
          float[] own = {1 + 0x1p-9f + 0x1p-20f, 49_152};
          assertThat(averageWith(comm, BucketHook.FLOAT16, own))
              .containsExactly(1 + 0x1p-9f, 49_152);
          assertThat(averageWith(comm, BucketHook.BFLOAT16, own)).containsExactly(1, 49_152);
        });
  }

  private static float[] averageWith(Communicator comm, BucketHook hook, float[] own) {
    try (DataParallel parallel = model(comm, own.length).hook(hook).build()) {
      float[] gradient = own.clone();
      parallel.ready(0, Span.of(gradient));
      parallel.finish();
      return gradient;
    }
  }

  @Test
  void bucketsStartAsTheyFillOnceTheOrderIsLearnt() {
    job.runThreads(
        2,
        comm -> {
          List<Integer> started = new ArrayList<>();
          float[] large = new float[100];
          BucketHook maximum =
              (group, bucket) -> {
                started.addAll(bucket.parameters());
                assertThat(bucket.gradients().overlaps(Span.of(large)))
                    .isEqualTo(bucket.parameters().contains(0));
                return group.async().allReduce(bucket.gradients(), ReduceOp.MAX)::await;
              };
          try (var parallel = model(comm, 100, 100).bucketBytes(400).hook(maximum).build()) {
            for (List<Integer> early : List.of(List.<Integer>of(), List.of(0))) {
              started.clear();
              large[0] = comm.rank();
              parallel.ready(0, Span.of(large));
              assertThat(started).isEqualTo(early);
              parallel.ready(1);
              assertThat(started).hasSize(2);
              parallel.finish();
              assertThat(large[0]).isEqualTo(1);
            }
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 1 << 20})
  void accumulatesLocallyInEachType(int bucketBytes) {
    job.runThreads(
        2,
        comm -> {
          DataParallel.Builder builder =
              model(comm, COUNTS[0], COUNTS[1])
                  .parameter("doubles", Span.of(new double[1]))
                  .parameter("halves", halves(0))
                  .bucketBytes(bucketBytes);
          try (DataParallel parallel = builder.build()) {
            for (int batch = 0; batch < 2 * comm.rank(); batch++) {
              parallel.accumulate(0, Span.of(ramp(0, 1)));
              parallel.accumulate(1, Span.of(ramp(1, 2)));
              parallel.accumulate(2, Span.of(new double[] {3}));
              parallel.accumulate(3, halves(4));
            }
            List<Span> last = List.of(Span.of(ramp(1, 1)), Span.of(new double[] {1}), halves(1));
            parallel.unused(0);
            IntStream.range(0, 3).forEach(i -> parallel.ready(i + 1, last.get(i)));
            parallel.finish();

            assertThat(floats(parallel.gradient(0))).isEqualTo(ramp(0, 1));
            assertThat(floats(last.get(0))).isEqualTo(ramp(1, 3));
            assertThat(last.get(1).segment().toArray(JAVA_DOUBLE)).containsExactly(4);
            assertThat(last.get(2).segment().mismatch(halves(5).segment())).isNegative();
          }
        });
  }

  private static Span halves(float value) {
    return Span.of(new short[] {Float.floatToFloat16(value)}).as(DataType.FLOAT16);
  }

  /** Rank r has 3 - r batches with a gradient of 12, and rank 3 has none. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ranksWithFewerBatchesEndWithTheSameModel(boolean overAllRanks) {
    job.runThreads(
        4,
        comm -> {
          float[] weight = {0};
          DataParallel.Builder builder = DataParallel.builder(comm).parameter("w", Span.of(weight));
          try (var parallel = (overAllRanks ? builder.averageOverAllRanks() : builder).build()) {
            Runnable update = () -> weight[0] += floats(parallel.gradient(0))[0];
            for (int epoch = 1; epoch <= 2; epoch++) {
              for (int batch = comm.rank(); batch < 3; batch++) {
                parallel.gradient(0).segment().set(JAVA_FLOAT, 0, 12);
                parallel.ready(0);
                parallel.finish();
                update.run();
              }
              if (epoch == 1) {
                parallel.join(update);
              } else {
                parallel.join();
              }
              assertThat(weight).containsExactly(epoch * (overAllRanks ? 9 + 6 + 3 : 36));
            }
          }
        });
  }

  @Test
  void misuseIsNamedAndLeavesTheStepOpen() {
    job.runThreads(
        2,
        comm -> {
          try (DataParallel parallel = model(comm, 1, 1).build()) {
            float[] gradient = {comm.rank()};
            parallel.ready(1, Span.of(gradient));
            assertThatThrownBy(() -> parallel.ready(1)).hasMessageContaining("p1 is ready already");
            assertThatThrownBy(parallel::finish).hasMessageContaining("p0 is missing");
            assertThatThrownBy(parallel::join).hasMessageContaining("p1 has not been averaged");
            assertThatThrownBy(() -> parallel.ready(2)).hasMessageContaining("there are 2");
            assertThatThrownBy(() -> parallel.ready(0, Span.of(new float[2])))
                .hasMessage(
                    "ready on rank %d: the gradient of p0 is FLOAT32[2], but must be FLOAT32[1]",
                    comm.rank());
            parallel.unused(0);
            parallel.finish();
            assertThat(gradient).containsExactly(0.5f);
          }
        });
  }

  @Test
  void oneBufferForTwoGradientsFailsTheStep() {
    job.runThreads(
        1,
        comm -> {
          try (DataParallel parallel = model(comm, 1, 1).build()) {
            Span reused = Span.of(new float[1]);
            parallel.ready(0, reused);
            parallel.ready(1, reused);
            assertThatThrownBy(parallel::finish).hasMessageContainingAll("p0", "overlaps", "p1");
          }
        });
  }

  @Test
  void aRankThatLeavesInMidStepFreesTheOthers() {
    job.runThreads(
        2,
        comm -> {
          try (DataParallel parallel = model(comm, 9000, 9000).bucketBytes(1).build()) {
            parallel.ready(1);
            if (comm.rank() == 1) {
              comm.receive(Span.of(new int[0]), 0, 0);
            } else {
              parallel.ready(0);
              assertThatThrownBy(
                      () -> {
                        comm.send(Span.of(new int[0]), 1, 0);
                        parallel.finish();
                      })
                  .isInstanceOfSatisfying(
                      PeerFailedException.class, left -> assertThat(left.rank()).isEqualTo(1));
            }
          }
        });
  }
}
