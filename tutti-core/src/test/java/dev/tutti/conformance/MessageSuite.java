package dev.tutti.conformance;

import static dev.tutti.Communicator.ANY_RANK;
import static dev.tutti.Communicator.ANY_TAG;
import static dev.tutti.Communicator.NO_RANK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Batch;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.Tutti;
import dev.tutti.Work;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends and receives. */
abstract class MessageSuite extends Suite {
  private static final int[] SIZES = {0, 1, 48, 49, 4096, 16384, 16385, 43008, 65537, 700_001};

  MessageSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  private static MemorySegment noise(int bytes, long seed) {
    byte[] noise = new byte[bytes];
    new SplittableRandom(seed).nextBytes(noise);
    return MemorySegment.ofArray(noise);
  }

  private static Span bytes(MemorySegment segment) {
    return Span.of(segment, DataType.INT8);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aRingPassesEverySizeBetweenAllKindsOfMemory(int ranks) {
    run(
        ranks,
        comm -> {
          int to = (comm.rank() + 1) % ranks;
          int from = (comm.rank() + ranks - 1) % ranks;
          SplittableRandom random = new SplittableRandom(comm.rank());
          try (Memory memory = new Memory(comm)) {
            for (int size : SIZES) {
              for (Memory.Kind kind : Memory.Kind.values()) {
                Memory.Kind other = Trial.ANY_MEMORY.get(random.nextInt(Trial.ANY_MEMORY.size()));
                MemorySegment data = memory.allocate(kind, size).copyFrom(noise(size, comm.rank()));
                MemorySegment into = memory.allocate(other, size + 3);
                assertThat(comm.sendReceive(bytes(data), to, bytes(into), from, 7))
                    .isEqualTo(new Status(from, 7, size));
                assertThat(into.asSlice(0, size).mismatch(noise(size, from))).isEqualTo(-1);
                assertThat(into.asSlice(size).toArray(ValueLayout.JAVA_BYTE)).containsOnly(0);
              }
            }
          }
        });
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aBatchMatchesByTagAndOrderHoweverItsReceivesAreShuffled(long seed) {
    int tags = 12;
    run(
        3,
        comm -> {
          try (Memory memory = new Memory(comm)) {
            Random random = new Random(seed + comm.rank());
            Batch batch = new Batch();
            List<Status> expected = new ArrayList<>();
            for (int peer = 0; peer < 3; peer++) {
              for (int tag = 0; tag < tags; tag++) {
                int size = SIZES[tag % SIZES.length];
                Memory.Kind kind = Trial.ANY_MEMORY.get(random.nextInt(Trial.ANY_MEMORY.size()));
                MemorySegment data = noise(size, comm.rank() * tags + tag);
                batch.send(bytes(memory.allocate(kind, size).copyFrom(data)), peer, tag);
                expected.add(new Status(peer, tag, size));
              }
            }
            Collections.shuffle(expected, random);
            List<MemorySegment> received = new ArrayList<>();
            for (Status each : expected) {
              received.add(memory.allocate(Memory.Kind.NATIVE, (int) each.count()));
              batch.receive(bytes(received.getLast()), each.source(), each.tag());
            }
            for (int round = 0; round < 3; round++) {
              received.forEach(into -> into.fill((byte) 0));
              assertThat(comm.exchange(batch)).isEqualTo(expected);
              for (int index = 0; index < expected.size(); index++) {
                Status each = expected.get(index);
                MemorySegment sent = noise((int) each.count(), each.source() * tags + each.tag());
                assertThat(received.get(index).mismatch(sent)).as("%s", each).isEqualTo(-1);
              }
            }
          }
        });
  }

  @Test
  void wildcardsKeepEachSendersOrderAcrossShortAndLongMessages() {
    run(
        4,
        comm -> {
          int[] data = new int[30_000];
          if (comm.rank() > 0) {
            for (int number = 0; number < 200; number++) {
              data[0] = number;
              comm.send(Span.of(data).slice(0, number % 20 == 0 ? data.length : 1), 0, number % 3);
            }
            return;
          }
          int[] next = new int[4];
          for (int left = 600; left > 0; left--) {
            Status status = comm.receive(Span.of(data), ANY_RANK, ANY_TAG);
            assertThat(data[0]).isEqualTo(next[status.source()]++);
            assertThat(status.tag()).isEqualTo(data[0] % 3);
          }
          assertThat(next).containsExactly(0, 200, 200, 200);
        });
  }

  @Test
  void theReceivePostedFirstGetsTheMessage() {
    run(
        2,
        comm -> {
          int[] got = new int[3];
          List<Work> works = new ArrayList<>();
          for (int index = 0; index < 3; index++) {
            int from = index == 1 ? 1 - comm.rank() : ANY_RANK;
            works.add(comm.async().receive(Span.of(got).slice(index, 1), from, 0));
          }
          comm.barrier();
          for (int value = 1; value <= 3; value++) {
            comm.send(Span.of(new int[] {value}), 1 - comm.rank(), 0);
          }
          works.forEach(Work::await);
          assertThat(got).containsExactly(1, 2, 3);
        });
  }

  @Test
  void noRankLeavesASideOutInEveryForm() {
    run(
        2,
        comm -> {
          Span data = Span.of(new int[] {5});
          Span into = Span.of(new int[1]);
          boolean sends = comm.rank() == 0;
          int to = sends ? 1 : NO_RANK;
          int from = sends ? NO_RANK : 0;
          int tag = sends ? 4 : ANY_TAG;
          assertThat(
                  List.of(
                      comm.sendReceive(data, to, into, from, tag),
                      comm.async().sendReceive(data, to, into, from, tag).result(),
                      comm.prepare().sendReceive(data, to, into, from, tag).start().result()))
              .containsOnly(sends ? new Status(NO_RANK, ANY_TAG, 0) : new Status(0, 4, 1));
          assertThat(comm.exchange(new Batch())).isEmpty();
        });
  }

  /**
   * The receiver reads every frame as it waits for the other tag, so only credit stops the flood.
   */
  @Test
  void aFastSenderIsHeldBack() {
    int messages = 5000;
    AtomicInteger sent = new AtomicInteger();
    run(
        2,
        comm -> {
          int[] data = new int[1024];
          if (comm.rank() == 0) {
            for (data[0] = 0; data[0] < messages; data[0]++) {
              comm.send(Span.of(data), 1, 0);
              sent.incrementAndGet();
            }
            comm.send(Span.of(data), 1, 1);
            return;
          }
          Work last = comm.async().receive(Span.of(new int[1024]), 0, 1);
          assertThat(last.await(Duration.ofMillis(300))).isFalse();
          assertThat(sent.get() * 4096).isLessThan(4 << 20);
          for (int number = 0; number < messages; number++) {
            comm.receive(Span.of(data), 0, 0);
            assertThat(data[0]).isEqualTo(number);
          }
          last.await();
        });
  }

  @ParameterizedTest
  @CsvSource({"3,INT32,2", "100000,INT32,99999", "2,FLOAT32,2"})
  void aMessageThatDoesNotFitIsAMismatchAndWritesNothing(int count, DataType type, int room) {
    int[] into = new int[room];
    int[] data = new int[count];
    Arrays.fill(data, 1);
    assertThatThrownBy(
            () ->
                run(
                    2,
                    comm -> {
                      if (comm.rank() == 0) {
                        comm.send(Span.of(data).as(type), 1, 0);
                      } else {
                        comm.receive(Span.of(into), 0, 0);
                      }
                    }))
        .isInstanceOf(MismatchException.class)
        .hasMessageContainingAll(type + "[" + count + "]", "INT32[" + room + "]");
    assertThat(Arrays.stream(into).sum()).isZero();
  }
}
