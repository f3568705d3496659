package dev.tutti.conformance;

import static dev.tutti.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.Work;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every rank is told when a call cannot end well. */
abstract class FailureSuite extends Suite {
  private static final Duration SHORT = Duration.ofMillis(100);

  FailureSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  private void disagree(String message, Consumer<Communicator> first, Consumer<Communicator> rest) {
    run(
        3,
        comm -> {
          // A rank that only sends may learn of it in its next call.
          Consumer<Communicator> calls = comm.rank() == 0 ? first : rest;
          assertThatThrownBy(() -> calls.andThen(Communicator::barrier).accept(comm))
              .isInstanceOf(MismatchException.class)
              .hasMessageContaining(message);
          assertThatThrownBy(comm::barrier).isInstanceOf(MismatchException.class);
        });
  }

  @Test
  void ranksThatMakeDifferentCallsAllGetAMismatch() {
    Consumer<Communicator> usual = comm -> comm.allReduce(new int[4], SUM);
    disagree("INT32[5]", comm -> comm.allReduce(new int[5], SUM), usual);
    disagree("INT32[0]", comm -> comm.allReduce(new int[0], SUM), usual);
    disagree("INT32[900000]", comm -> comm.allReduce(new int[900_000], SUM), usual);
    disagree("FLOAT32[4]", comm -> comm.allReduce(new float[4], SUM), usual);
    disagree("composition", comm -> comm.allReduce(new int[4], Reference.composition(2)), usual);
    disagree("barrier", Communicator::barrier, usual);
    disagree(
        "root 1", comm -> comm.broadcast(new int[1], 1), comm -> comm.broadcast(new int[1], 0));
    disagree(
        "counts",
        comm -> comm.gatherV(Span.of(new int[1]), Span.of(new int[3]), new long[] {1, 1, 1}, 0),
        comm -> comm.gatherV(Span.of(new int[2]), null, null, 0));
  }

  @Test
  void ranksThatWaitOnEachOtherOrSkipACallGetAMismatch() {
    Span one = Span.of(new int[1]);
    Consumer<Communicator> toItself =
        comm -> comm.reduce(one, Span.of(new int[1]), SUM, comm.rank());
    Consumer<Communicator> sum = comm -> comm.allReduce(new int[1], SUM);
    Consumer<Communicator> barrier = Communicator::barrier;
    disagree("root", toItself, toItself);
    disagree("reduce", toItself, sum);
    disagree("barrier", sum.andThen(barrier), barrier.andThen(sum));
    Span none = Span.of(new int[0]);
    Span large = Span.of(new int[250_000]);
    long[] zeros = new long[3];
    long[] fromFirst = {large.count(), 0, 0};
    disagree(
        "counts",
        comm -> comm.allToAllV(none, zeros, none, zeros),
        comm ->
            comm.allToAllV(
                none,
                zeros,
                comm.rank() == 1 ? large : none,
                comm.rank() == 1 ? fromFirst : zeros));
  }

  /**
   * The odd rank passes floats, of the same size as the others' ints. A rank that needs nothing of
   * it may return, and then has the right result.
   */
  @ParameterizedTest
  @ValueSource(strings = {"broadcast", "scatter", "reduce", "gather", "scan"})
  void aRootedCallDeliversOnlyWhatRanksThatMadeTheSameCallSent(String name) {
    for (int odd : new int[] {0, 2}) {
      run(
          3,
          comm -> {
            int rank = comm.rank();
            int[] own = {7};
            int[] all = {7, 7, 7};
            int[] got = new int[name.equals("gather") ? 3 : 1];
            Function<int[], Span> span =
                array -> Span.of(array).as(rank == odd ? DataType.FLOAT32 : DataType.INT32);
            Span in = span.apply(name.equals("scatter") ? all : own);
            Span out = span.apply(got);
            Throwable thrown = catchThrowable(() -> callWithRootZero(name, comm, in, out));
            boolean receives = name.matches("reduce|gather") ? rank == 0 : rank > 0;
            if (thrown == null && receives) {
              assertThat(name).matches("broadcast|scatter|scan");
              assertThat(odd).isNotIn(0, rank);
              assertThat(got).containsExactly(name.equals("scan") ? 7 * (rank + 1) : 7);
            }
            assertThatThrownBy(comm::barrier).isInstanceOf(MismatchException.class);
          });
    }
  }

  private static void callWithRootZero(String name, Communicator comm, Span in, Span out) {
    switch (name) {
      case "broadcast" -> comm.broadcast(comm.rank() == 0 ? in : out, 0);
      case "scatter" -> comm.scatter(in, out, 0);
      case "reduce" -> comm.reduce(in, out, SUM, 0);
      case "gather" -> comm.gather(in, out, 0);
      default -> comm.scan(in, out, SUM);
    }
  }

  @Test
  void closeFindsAMismatchThatNoCallDid() {
    assertThatThrownBy(() -> run(2, comm -> comm.broadcast(new int[1], comm.rank())))
        .isInstanceOf(MismatchException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "await", "future", "poll", "beside a patient call"})
  void aTimeoutNamesTheAbsentRankToEveryRank(String way) {
    CountDownLatch timedOut = new CountDownLatch(1);
    run(
        2,
        comm -> {
          if (comm.rank() == 1) {
            timedOut.await();
          }
          // The late rank must not give up on the other while the news is on its way.
          Communicator hasty = comm.rank() == 0 ? comm.withTimeout(SHORT) : comm;
          // A late rank may finish its first call before the news reaches it from another host.
          Throwable thrown =
              catchThrowable(
                  () -> {
                    waitInVain(way, hasty, comm);
                    waitInVain(way, comm, comm);
                  });
          timedOut.countDown();
          assertThat(thrown instanceof ExecutionException ? thrown.getCause() : thrown)
              .hasMessageContaining("waited 100 ms")
              .isInstanceOfSatisfying(
                  TuttiTimeoutException.class,
                  timeout -> assertThat(timeout.absentRanks()).containsExactly(1));
        });
  }

  private static void waitInVain(String way, Communicator hasty, Communicator patient)
      throws Exception {
    switch (way) {
      case "blocking" -> hasty.barrier();
      case "await" -> hasty.async().barrier().await();
      case "future" -> hasty.async().barrier().toFuture().get();
      case "poll" -> {
        Work work = hasty.async().barrier();
        while (!work.isDone()) {
          Thread.onSpinWait();
        }
        work.await();
      }
      default -> {
        assertThat(hasty.async().barrier().toFuture()).isNotNull();
        patient.receive(Span.of(new int[1]), 1, 0);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRankThatNeedsAClosedOneIsToldSo(boolean collective) {
    run(
        2,
        comm -> {
          if (comm.rank() == 0) {
            Runnable call =
                collective ? comm::barrier : () -> comm.receive(Span.of(new int[1]), 1, 0);
            assertThatThrownBy(call::run)
                .hasMessageContaining("closed")
                .isInstanceOfSatisfying(
                    PeerFailedException.class, failed -> assertThat(failed.rank()).isEqualTo(1));
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInterruptEndsAWaitAndStaysSet(boolean blocking) {
    CountDownLatch ended = new CountDownLatch(1);
    run(
        2,
        comm -> {
          if (comm.rank() == 0) {
            Thread.currentThread().interrupt();
          } else {
            ended.await();
          }
          Runnable barrier = blocking ? comm::barrier : () -> comm.async().barrier().await();
          Throwable thrown = catchThrowable(() -> List.of(barrier, barrier).forEach(Runnable::run));
          ended.countDown();
          assertThat(Thread.interrupted()).isEqualTo(comm.rank() == 0);
          assertThat(thrown)
              .isInstanceOf(PeerFailedException.class)
              .hasMessageContaining("interrupted");
        });
  }

  @Test
  void whatARankThrowsIsWhatTheJobThrows() {
    IOException cause = new IOException("no input");
    assertThatThrownBy(
            () ->
                run(
                    3,
                    comm -> {
                      if (comm.rank() == 2) {
                        throw cause;
                      }
                      comm.barrier();
                    }))
        .isInstanceOf(TuttiException.class)
        .hasCause(cause);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anArenaClosedInFlightFailsTheGroupAndNotTheProcess(boolean newArena) {
    CountDownLatch closed = new CountDownLatch(1);
    run(
        2,
        comm -> {
          Work work;
          if (comm.rank() == 1) {
            closed.await();
          }
          Arena arena = newArena ? comm.newArena() : Arena.ofShared();
          try {
            Span data = Span.of(arena.allocate(4 << 20), DataType.INT32);
            if (comm.rank() == 1) {
              assertThatThrownBy(() -> comm.allReduce(data, SUM))
                  .isInstanceOf(PeerFailedException.class);
              return;
            }
            work = comm.async().allReduce(data, SUM);
          } finally {
            // The JDK refuses to close its own arenas in the middle of a copy by C.
            while (!newArena && catchThrowable(arena::close) != null) {}
            if (newArena) {
              arena.close();
            }
            closed.countDown();
          }
          assertThatThrownBy(work::await).isInstanceOf(PeerFailedException.class);
        });
  }

  /** Rank 1 stops in its operator, with rank 0's block on loan, until rank 0 has given up. */
  @Test
  void noPeerWritesACallersMemoryAfterTheCallHasThrown() {
    CountDownLatch stopped = new CountDownLatch(1);
    CompletableFuture<Void> gaveUp = new CompletableFuture<>();
    CyclicBarrier bothThrew = new CyclicBarrier(2);
    job(2)
        .algorithms("all_reduce=two-shot")
        .runThreads(
            2,
            comm -> {
              ReduceOp stalling =
                  ReduceOp.of(
                      "stalling",
                      1,
                      true,
                      (left, _, _) -> {
                        left.fill((byte) 1);
                        if (comm.rank() == 1) {
                          stopped.countDown();
                          gaveUp.join();
                        }
                      });
              try (Arena arena = comm.newArena()) {
                MemorySegment data = arena.allocate(4 << 20);
                Work work = comm.async().allReduce(Span.of(data, DataType.INT32), stalling);
                if (comm.rank() == 0) {
                  stopped.await();
                  Thread.currentThread().interrupt();
                }
                assertThatThrownBy(work::await).isInstanceOf(PeerFailedException.class);
                Thread.interrupted();
                data.fill((byte) 0);
                gaveUp.complete(null);
                bothThrew.await();
                assertThat(data.mismatch(MemorySegment.ofArray(new byte[4 << 20]))).isEqualTo(-1);
              }
            });
  }

  @Test
  void anOperatorThatThrowsIsTheCause() {
    ArithmeticException cause = new ArithmeticException("overflow");
    ReduceOp throwing =
        ReduceOp.of(
            "throwing",
            1,
            true,
            (_, _, _) -> {
              throw cause;
            });
    Set<Throwable> causes = Collections.synchronizedSet(new HashSet<>());
    run(
        2,
        comm -> {
          Throwable thrown = catchThrowable(() -> comm.allReduce(new int[1], throwing));
          assertThat(thrown)
              .isInstanceOf(PeerFailedException.class)
              .hasMessageContaining("overflow");
          causes.add(thrown.getCause());
        });
    assertThat(causes).contains(cause);
  }
}
