package dev.tutti.cuda;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.cuda.Doubles.Count;
import dev.tutti.device.Allocation;
import dev.tutti.device.Device;
import dev.tutti.training.BucketHook;
import dev.tutti.training.DataParallel;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link DataParallel} on device spans. */
@Tag("long")
@Timeout(120)
class DeviceGradientsTest {
  private static final int[] COUNTS = {5, 3000, 0, 40, 1, 70, 9000, 2};
  private static final int RANKS = 3;

  private long violations = -1;
  private long allocations;

  /** One rank's GPU. */
  private record Card(Gpu gpu, Arena arena) {
    Span put(float[] values) {
      Span span = gpu.allocate(DataType.FLOAT32, values.length, arena);
      gpu.copy(Span.of(values), span);
      return span;
    }

    float[] get(Span span) {
      float[] values = new float[(int) span.count()];
      gpu.copy(span, Span.of(values));
      return values;
    }

    DataParallel.Builder model(Communicator comm) {
      DataParallel.Builder builder = DataParallel.builder(comm).bucketBytes(1200);
      for (int i = 0; i < COUNTS.length; i++) {
        builder.parameter("p" + i, put(ramp(i, 0)));
      }
      return builder;
    }
  }

  @BeforeEach
  void count() {
    assumeTrue(Doubles.areOn());
    violations = Doubles.count(Count.VIOLATIONS);
    allocations = Doubles.count(Count.ALLOCATIONS);
  }

  @AfterEach
  void nothingIsBrokenOrLeaked() {
    if (violations >= 0) {
      assertThat(Doubles.count(Count.VIOLATIONS)).isEqualTo(violations);
      assertThat(Doubles.count(Count.ALLOCATIONS)).isEqualTo(allocations);
    }
  }

  /** Ranks that share a GPU are staged. */
  private static void run(boolean share, BiConsumer<Communicator, Card> program) {
    Tutti.builder()
        .runThreads(
            RANKS,
            comm -> {
              try (Arena arena = Arena.ofConfined()) {
                program.accept(comm, new Card(Gpu.at(share ? 0 : comm.rank()), arena));
              }
            });
  }

  /** Small whole numbers, so that sums are exact in any order and type. */
  private static float[] ramp(int parameter, float factor) {
    float[] values = new float[COUNTS[parameter]];
    IntStream.range(0, values.length).forEach(i -> values[i] = (i + parameter) % 8 * factor);
    return values;
  }

  private static List<Span> gradients(Card card, float factor) {
    return IntStream.range(0, COUNTS.length).mapToObj(i -> card.put(ramp(i, factor))).toList();
  }

  private static void step(DataParallel parallel, List<Span> gradients) {
    IntStream.range(0, COUNTS.length).forEach(i -> parallel.ready(i, gradients.get(i)));
    parallel.finish();
  }

  private static void assertRamps(Card card, List<Span> spans, float factor) {
    for (int i = 0; i < COUNTS.length; i++) {
      assertThat(card.get(spans.get(i))).as("gradient " + i).isEqualTo(ramp(i, factor));
    }
  }

  private static List<Span> views(DataParallel parallel) {
    return IntStream.range(0, COUNTS.length).mapToObj(parallel::gradient).toList();
  }

  @Test
  void withNcclAStepNeverGoesThroughTheHost() {
    run(
        false,
        (comm, card) -> {
          try (DataParallel parallel = card.model(comm).build()) {
            List<Span> gradients = gradients(card, 3f * comm.rank());
            comm.barrier();
            long blocking = Doubles.count(Count.BLOCKING_COPIES);
            long pins = Doubles.count(Count.PINS);
            comm.barrier();
            step(parallel, gradients);
            assertThat(Doubles.count(Count.BLOCKING_COPIES)).isEqualTo(blocking);
            assertThat(Doubles.count(Count.PINS)).isEqualTo(pins);
            comm.barrier();
            assertThat(comm.devicePath().orElseThrow()).doesNotContain("staged");
            assertRamps(card, gradients, 3);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyHookAveragesAndTheOrdinaryOnesGetHostMemory(boolean share) {
    BucketHook onHost =
        (comm, bucket) -> {
          assertThat(bucket.gradients().segment().toArray(JAVA_FLOAT)).doesNotContain(-1);
          assertThat(bucket.scratch(DataType.INT8).device()).isNull();
          return BucketHook.AVERAGE.start(comm, bucket);
        };
    BucketHook.Anywhere onDevice =
        (comm, bucket) -> {
          assertThat(bucket.scratch(DataType.INT8).device()).isNotNull();
          return comm.async().allReduce(bucket.gradients(), ReduceOp.AVERAGE)::await;
        };
    run(
        share,
        (comm, card) -> {
          for (BucketHook hook :
              List.of(BucketHook.FLOAT16, BucketHook.BFLOAT16, onHost, onDevice)) {
            try (DataParallel parallel = card.model(comm).hook(hook).build()) {
              for (float factor : new float[] {3, 6}) {
                List<Span> gradients = gradients(card, factor * comm.rank());
                step(parallel, gradients);
                assertRamps(card, gradients, factor);
              }
            }
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sumsAndRanksWithoutBatchesGiveTheRightAverage(boolean share) {
    run(
        share,
        (comm, card) -> {
          try (DataParallel parallel = card.model(comm).build()) {
            assertRamps(card, views(parallel), 0);
            for (int batch = 0; comm.rank() > 0 && batch < 2; batch++) {
              List<Span> terms = gradients(card, 3);
              for (int i = 0; i < 2 * COUNTS.length; i++) {
                parallel.accumulate(i / 2, terms.get(i / 2));
              }
              List<Span> last = gradients(card, 6f * comm.rank());
              step(parallel, last);
              assertRamps(card, last, 15);
            }
            parallel.join(() -> assertRamps(card, views(parallel), 15));
          }
        });
  }

  @Test
  void aGradientOnAnotherStreamIsWaitedFor() {
    run(
        false,
        (comm, card) -> {
          Device device = ((Allocation) card.put(new float[1]).device()).device();
          long stream = device.openStream();
          try (DataParallel parallel = card.model(comm).build()) {
            List<Span> sources = gradients(card, 3f * comm.rank());
            List<Span> gradients =
                gradients(card, 7).stream().map(card.gpu.onStream(stream)::view).toList();
            for (int i = 0; i < COUNTS.length; i++) {
              long to = gradients.get(i).segment().address();
              device.copy(sources.get(i).segment().address(), to, 4L * COUNTS[i], stream);
            }
            step(parallel, gradients);
            assertRamps(card, gradients, 3);

            assertThatThrownBy(card.model(comm).parameter("odd", gradients.getFirst())::build)
                .hasMessageContaining("p0 and odd are on different devices or streams");
          }
          device.closeStream(stream);
        });
  }

  @Test
  void aModelMayLiePartlyOnTheHostIfAllRanksAgree() {
    run(
        false,
        (comm, card) -> {
          float[] host = ramp(0, comm.rank() + 1);
          Span device = card.put(host);
          var builder =
              DataParallel.builder(comm).parameter("h", Span.of(host)).parameter("d", device);
          try (DataParallel parallel = builder.build()) {
            assertThat(card.get(device)).isEqualTo(host).isEqualTo(ramp(0, 1));
            float[] onHost = ramp(0, 3f * comm.rank());
            Span onDevice = card.put(onHost);
            assertThatThrownBy(() -> parallel.ready(1, Span.of(onHost)))
                .hasMessageContaining("d is in host memory, but its parameter is on device");
            parallel.ready(0, Span.of(onHost));
            parallel.ready(1, onDevice);
            parallel.finish();
            assertThat(card.get(onDevice)).isEqualTo(onHost).isEqualTo(ramp(0, 3));
          }
        });
  }

  @Test
  void aRankWhoseModelIsElsewhereIsNamed() {
    run(
        false,
        (comm, card) -> {
          Span values = comm.rank() == 1 ? Span.of(new float[2]) : card.put(new float[2]);
          assertThatThrownBy(DataParallel.builder(comm).parameter("w", values)::build)
              .isInstanceOf(MismatchException.class)
              .hasMessageContaining(
                  "rank 1 has w FLOAT32[2], but rank 0 has w FLOAT32[2] on a device");
        });
  }

  @Test
  void closingWithCopiesQueuedFreesNothingUnderThem() {
    run(
        false,
        (comm, card) -> {
          try (DataParallel parallel = card.model(comm).build()) {
            parallel.ready(0, card.put(ramp(0, 1)));
            assertThatThrownBy(parallel::finish).hasMessageContaining("p1 is missing");
          }
        });
  }
}
