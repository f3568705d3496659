package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Communicator;
import dev.tutti.PreparedCall;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.Work;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Calls under way, and the threads that advance and watch them. */
abstract class ProgressSuite extends Suite {
  ProgressSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  @Test
  void callsAdvanceWhileTheirCallerIsElsewhere() {
    CountDownLatch finished = new CountDownLatch(1);
    run(
        2,
        comm -> {
          int[] data = new int[500_000];
          Arrays.fill(data, 1);
          if (comm.rank() == 0) {
            Work sum = comm.async().allReduce(Span.of(data), ReduceOp.SUM);
            Work send = comm.async().send(Span.of(new int[500_000]), 1, 0);
            assertThat(finished.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
            sum.await();
            send.await();
          } else {
            comm.allReduce(data, ReduceOp.SUM);
            comm.receive(Span.of(new int[500_000]), 0, 0);
            finished.countDown();
          }
          assertThat(Arrays.stream(data).distinct()).containsExactly(2);
        });
  }

  @Test
  void collectivesKeepTheirOrderWhoeverWaitsForThem() {
    run(
        3,
        comm -> {
          Random random = new Random(comm.rank());
          List<Future<?>> waits = new ArrayList<>();
          long[][] sums = new long[400][];
          try (ExecutorService platform = Executors.newFixedThreadPool(2);
              ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int call = 0; call < sums.length; call++) {
              sums[call] = new long[call % 50 == 0 ? 30_000 : call % 7];
              Arrays.fill(sums[call], call);
              if (random.nextInt(5) == 0) {
                comm.allReduce(sums[call], ReduceOp.SUM);
                continue;
              }
              Work work = comm.async().allReduce(Span.of(sums[call]), ReduceOp.SUM);
              waits.add(
                  switch (random.nextInt(3)) {
                    case 0 -> platform.submit(() -> work.await());
                    case 1 -> virtual.submit(() -> work.await());
                    default -> work.toFuture();
                  });
            }
            for (Future<?> wait : waits) {
              wait.get();
            }
          }
          for (int call = 0; call < sums.length; call++) {
            long expected = 3L * call;
            assertThat(Arrays.stream(sums[call]).allMatch(sum -> sum == expected)).isTrue();
          }
        });
  }

  @Test
  void aVirtualThreadMayCallAndSoMayAFuturesCallback() {
    run(
        2,
        comm -> {
          try (ExecutorService virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            assertThat(virtual.submit(() -> comm.allReduce(2L, ReduceOp.SUM)).get()).isEqualTo(4);
          }
          for (int round = 0; round < 200; round++) {
            CompletableFuture<Void> barrier = comm.async().barrier().toFuture();
            assertThat(barrier.thenApply(_ -> comm.allReduce(3L, ReduceOp.SUM)).get()).isEqualTo(6);
          }
        });
  }

  @Test
  void aCallGoesOnAfterATimedWaitOrACancelledFuture() {
    run(
        2,
        comm -> {
          if (comm.rank() == 1) {
            comm.receive(Span.of(new int[0]), 0, 0);
            comm.barrier();
            return;
          }
          try (PreparedCall<Work> call = comm.prepare().barrier()) {
            Work work = call.start();
            assertThat(work.toFuture().cancel(true)).isTrue();
            assertThat(work.await(Duration.ofMillis(20))).isFalse();
            assertThat(work.await(Duration.ZERO)).isFalse();
            assertThatIllegalStateException()
                .isThrownBy(call::start)
                .withMessageContaining("under way");
            comm.send(Span.of(new int[0]), 1, 0);
            assertThat(work.await(PATIENCE)).isTrue();
            call.close();
            assertThatIllegalStateException()
                .isThrownBy(call::start)
                .withMessageContaining("closed");
          }
        });
  }

  @Test
  void askingWhetherACallIsDoneIsNoWaitSoAnInterruptDoesNotFailIt() {
    run(
        1,
        comm -> {
          // The progress thread has yet to start, so it is the asker who looks.
          Work work = comm.async().receive(Span.of(new int[1]), 0, 0);
          Thread.currentThread().interrupt();
          assertThat(IntStream.range(0, 5000).anyMatch(_ -> work.isDone())).isFalse();
          assertThat(Thread.interrupted()).isTrue();
          comm.send(Span.of(new int[1]), 0, 0);
          work.await();
        });
  }

  @Test
  void aSecondCallerIsRefusedAndTheFirstGoesOn() {
    CountDownLatch refused = new CountDownLatch(1);
    run(
        2,
        comm -> {
          if (comm.rank() == 1) {
            refused.await();
            comm.barrier();
            return;
          }
          Callable<Throwable> caller =
              () -> {
                Throwable thrown = catchThrowable(comm::barrier);
                refused.countDown();
                return thrown;
              };
          try (ExecutorService two = Executors.newFixedThreadPool(2)) {
            assertThat(two.invokeAll(List.of(caller, caller)))
                .map(Future::resultNow)
                .filteredOn(Objects::nonNull)
                .singleElement()
                .isInstanceOf(IllegalStateException.class);
          }
        });
  }

  @Test
  void emptyCallsWaitForNobody() {
    CountDownLatch firstIsThrough = new CountDownLatch(1);
    run(
        3,
        comm -> {
          if (comm.rank() > 0) {
            assertThat(firstIsThrough.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
          }
          Span none = Span.of(new int[0]);
          comm.allReduce(none, ReduceOp.SUM);
          comm.broadcast(new float[0], 1);
          comm.allToAll(none, none);
          comm.allGatherV(none, none, new long[3]);
          assertThat(comm.async().gather(none, none, 0).toFuture()).isCompleted();
          firstIsThrough.countDown();
          assertThat(comm.allReduce(1L, ReduceOp.SUM)).isEqualTo(3);
        });
  }

  @Test
  void closeFinishesCallsUnderWayAndCancelsUnmatchedReceives() {
    run(
        2,
        comm -> {
          int[] data = {1};
          Work sum = comm.async().allReduce(Span.of(data), ReduceOp.SUM);
          Work unmatched = comm.async().receive(Span.of(new int[1]), Communicator.ANY_RANK, 0);
          comm.close();
          comm.close();
          assertThat(sum.isDone()).isTrue();
          assertThat(data).containsExactly(2);
          assertThatThrownBy(unmatched::await)
              .isInstanceOf(TuttiException.class)
              .hasMessageContaining("closed");
        });
  }
}
