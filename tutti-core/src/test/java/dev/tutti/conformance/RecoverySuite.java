package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tutti.Communicator;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.Work;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Going on after a failure. */
abstract class RecoverySuite extends Suite {
  RecoverySuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  private static void barriersUntilFailure(Communicator comm) {
    while (true) {
      comm.barrier();
    }
  }

  @Test
  void survivorsGoOnInTheirOldOrderAgainAndAgain() {
    Phaser rounds = new Phaser(5);
    run(
        5,
        world -> {
          Communicator comm = world;
          for (int leaver : new int[] {0, 3, 2}) {
            if (world.rank() == leaver) {
              rounds.arriveAndDeregister();
              comm.close();
              return;
            }
            Communicator failing = comm;
            assertThatThrownBy(() -> barriersUntilFailure(failing))
                .isInstanceOf(PeerFailedException.class);
            comm = comm.shrink();
            assertThat(comm.parentRanks()).isSorted().hasSize(failing.size() - 1);
            assertThat(comm.allReduce(1L, ReduceOp.SUM)).isEqualTo(comm.size());
            comm.barrier();
            // The next round's failure would also end a barrier that a slow rank has yet to leave.
            rounds.awaitAdvanceInterruptibly(rounds.arrive());
          }
          assertThat(comm.allReduce((long) world.rank(), ReduceOp.SUM)).isEqualTo(1 + 4);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closeTellsOfALostCallAndStillLeavesTheGroup(boolean noticedInTheBackground) {
    run(
        2,
        comm -> {
          if (comm.rank() == 0) {
            assertThatThrownBy(comm::barrier).isInstanceOf(PeerFailedException.class);
            assertThat(comm.shrink().parentRanks()).containsExactly(0);
            return;
          }
          Work lost = comm.async().receive(Span.of(new int[1]), 0, 0);
          comm.abort();
          while (noticedInTheBackground && !lost.isDone()) {
            Thread.sleep(1);
          }
          assertThatThrownBy(comm::close).hasMessageContaining("abort() was called");
        });
  }

  @Test
  void allGoOnAfterAMismatch() {
    run(
        3,
        comm -> {
          assertThatThrownBy(() -> comm.allReduce(new int[1 + comm.rank()], ReduceOp.SUM))
              .isInstanceOf(TuttiException.class);
          assertThat(comm.shrink().allReduce(1L, ReduceOp.SUM)).isEqualTo(3);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMajorityGoesOnWithoutASilentRankWhichIsFencedOff(boolean named) {
    CountDownLatch arrived = new CountDownLatch(1);
    CountDownLatch shrunk = new CountDownLatch(2);
    run(
        3,
        comm -> {
          if (comm.rank() == 1) {
            shrunk.await();
            assertThatThrownBy(comm::shrink)
                .isInstanceOf(PeerFailedException.class)
                .hasMessageContaining("left out");
            return;
          }
          Work barrier;
          if (comm.rank() == 0) {
            arrived.await();
            barrier = comm.withTimeout(Duration.ofMillis(200)).async().barrier();
          } else {
            barrier = comm.async().barrier();
            arrived.countDown();
          }
          int[] absent =
              catchThrowableOfType(TuttiTimeoutException.class, barrier::await).absentRanks();
          Communicator rest =
              named ? comm.shrink(absent) : comm.withTimeout(Duration.ofSeconds(2)).shrink();
          shrunk.countDown();
          assertThat(rest.parentRanks()).containsExactly(0, 2);
          assertThat(rest.withTimeout(PATIENCE).allReduce(1L, ReduceOp.SUM)).isEqualTo(2);
        });
  }

  @Test
  void halfIsNoMajority() {
    CountDownLatch refused = new CountDownLatch(1);
    run(
        2,
        comm -> {
          if (comm.rank() == 0) {
            assertThatThrownBy(() -> comm.shrink(1))
                .isInstanceOf(TuttiTimeoutException.class)
                .hasMessageContaining("no majority");
            refused.countDown();
          }
          refused.await();
        });
  }

  @Test
  void abortFromAnotherThreadFreesAStuckRankAndTheRecordShowsWhy() {
    CountDownLatch summed = new CountDownLatch(2);
    CountDownLatch freed = new CountDownLatch(1);
    run(
        2,
        comm -> {
          comm.allReduce(new double[3], ReduceOp.MAX);
          summed.countDown();
          summed.await(); // An abort also fails a call that a slower rank has yet to finish.
          if (comm.rank() == 1) {
            freed.await();
            assertThat(
                    catchThrowableOfType(
                            PeerFailedException.class, () -> barriersUntilFailure(comm))
                        .rank())
                .isZero();
            return;
          }
          CompletableFuture<String> record =
              CompletableFuture.supplyAsync(
                  () -> {
                    String text = comm.flightRecord();
                    for (; !text.contains("barrier"); text = comm.flightRecord()) {}
                    comm.abort();
                    comm.abort();
                    return text;
                  });
          assertThatThrownBy(comm::barrier)
              .isInstanceOf(PeerFailedException.class)
              .hasMessageContaining("abort()");
          freed.countDown();
          assertThat(record.get())
              .containsOnlyOnce("call 2, barrier()")
              .containsSubsequence(
                  "allReduce(FLOAT64[3], MAX)", "rank 1", "allReduce(FLOAT64[3], MAX)");
          comm.close();
          comm.abort();
        });
  }
}
