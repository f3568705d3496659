package dev.tutti.conformance;

import static dev.tutti.ReduceOp.SUM;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.PeerFailedException;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.Work;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How groups and jobs begin and end, and how they share a JVM. */
abstract class LifeCycleSuite extends Suite {
  LifeCycleSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  @Test
  void aClosedCommunicatorRefusesCalls() {
    run(
        2,
        comm -> {
          comm.close();
          List<Runnable> calls =
              List.of(
                  comm::barrier,
                  comm::shrink,
                  () -> comm.split(0, 0),
                  () -> comm.async().barrier(),
                  () -> comm.send(Span.of(new int[1]), 0, 0));
          for (Runnable call : calls) {
            assertThatThrownBy(call::run)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed");
          }
        });
  }

  @Test
  void groupsAreAbortedAndClosedInAnyOrderUsedOrNot() {
    run(
        3,
        comm -> {
          List<Communicator> groups = List.of(comm.split(0, 0), comm.split(0, 0), comm.split(0, 0));
          comm.barrier();
          for (int step = 0; step < groups.size(); step++) {
            Communicator group = groups.get((comm.rank() + step) % groups.size());
            if (step == 0) {
              group.abort();
            }
            group.close();
          }
          assertThat(comm.allReduce(1L, SUM)).isEqualTo(3);
        });
  }

  @Test
  void closeDeliversASendThatNobodyAwaited() {
    int[] sent = new int[300_000];
    Arrays.setAll(sent, index -> index);
    run(
        2,
        comm -> {
          if (comm.rank() == 0) {
            Work _ = comm.async().send(Span.of(sent), 1, 0);
            return;
          }
          Thread.sleep(50);
          int[] received = new int[sent.length];
          comm.receive(Span.of(received), 0, 0);
          assertThat(Arrays.mismatch(received, sent)).isEqualTo(-1);
        });
  }

  @Test
  void aNewGroupsFirstCallKeepsItsDeadlineAndItsParentGoesOn() {
    CountDownLatch timedOut = new CountDownLatch(1);
    run(
        3,
        comm -> {
          try (Communicator group = comm.split(0, 0)) {
            if (comm.rank() == 0) {
              Communicator hasty = group.withTimeout(Duration.ofMillis(100));
              Throwable thrown = catchThrowable(() -> hasty.receive(Span.of(new int[1]), 2, 0));
              timedOut.countDown();
              assertThat(thrown).isInstanceOf(TuttiTimeoutException.class);
            }
            timedOut.await();
          }
          assertThat(comm.allReduce(1L, SUM)).isEqualTo(3);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"split", "subgroup", "shrink"})
  void formingAGroupAnswersAnInterrupt(String way) {
    CountDownLatch ended = new CountDownLatch(1);
    run(
        2,
        comm -> {
          if (comm.rank() == 1) {
            ended.await();
            return;
          }
          Thread.currentThread().interrupt();
          Throwable thrown =
              catchThrowable(
                  () -> {
                    switch (way) {
                      case "split" -> comm.split(0, 0);
                      case "subgroup" -> comm.subgroup(0, 1);
                      default -> comm.shrink();
                    }
                  });
          ended.countDown();
          assertThat(Thread.interrupted()).isTrue();
          assertThat(thrown)
              .isInstanceOf(PeerFailedException.class)
              .hasMessageContaining("interrupted");
        });
  }

  @Test
  void jobsInOneJvmBeginAndEndWhileAnotherRuns() {
    run(
        2,
        outer -> {
          assertThat(outer.allReduce(1L, SUM)).isEqualTo(2);
          int size = 2 + outer.rank();
          run(size, inner -> assertThat(inner.allReduce(1L, SUM)).isEqualTo(size));
          assertThat(outer.allReduce(2L, SUM)).isEqualTo(4);
        });
  }

  /** Rank 0 waits with an array in one call, and with memory that only Tutti holds in another. */
  @Test
  void aCollectionRunsDuringCallsAndFreesNothingThatTheyUse() {
    CompletableFuture<Void> started = new CompletableFuture<>();
    int[] ones = new int[100_000];
    Arrays.fill(ones, 1);
    run(
        2,
        comm -> {
          if (comm.rank() == 1) {
            started.get();
            Thread.sleep(20);
            System.gc();
          }
          int[] first = new int[ones.length];
          int[] second = ones.clone();
          Work work =
              comm.async()
                  .allReduce(
                      Span.of(Arena.ofAuto().allocateFrom(JAVA_INT, ones), DataType.INT32),
                      Span.of(first),
                      SUM);
          started.complete(null);
          comm.allReduce(second, SUM);
          work.await();
          assertThat(Arrays.stream(first).distinct()).containsExactly(2);
          assertThat(Arrays.stream(second).distinct()).containsExactly(2);
        });
  }

  @Test
  void theFlightRecordKeepsTheNewestCalls() {
    run(
        2,
        comm -> {
          for (int call = 1; call <= 300; call++) {
            comm.allReduce(new int[call], SUM);
          }
          assertThat(comm.flightRecord())
              .contains("call 300, allReduce(INT32[300], SUM)", "INT32[290]")
              .doesNotContain("INT32[1]");
          comm.barrier();
        });
  }
}
