package dev.tutti.cuda;

import static dev.tutti.DataType.INT32;
import static dev.tutti.ReduceOp.SUM;
import static dev.tutti.cuda.Audit.awaitCount;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.Work;
import dev.tutti.conformance.Trials;
import dev.tutti.cuda.Doubles.Count;
import dev.tutti.cuda.Doubles.Fault;
import java.time.Duration;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What reaches NCCL, and what happens when it misbehaves. Only the doubles can show these. */
@ExtendWith(Audit.class)
@EnabledIf("dev.tutti.cuda.Doubles#areOn")
class NcclTest {
  private static final Duration BRIEF = Duration.ofMillis(300);

  private final Job pair = new Job(Job.Setup.NCCL, 2);
  private final CyclicBarrier both = new CyclicBarrier(2);

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"BARRIER", "SCAN", "EXCLUSIVE_SCAN"})
  void aCollectiveNeedsNoHostMemory(Collective collective) {
    pair.run(new Trials(2, false).add(collective, INT32, SUM, 50)::run);
    assertThat(Audit.count(Count.KERNELS)).isPositive();
    if (!collective.name().startsWith("ALL_TO_ALL")) {
      assertThat(Audit.count(Count.BACKGROUND_COPIES)).isZero();
    }
  }

  /** The late rank finds both barriers done, and the early one is driving only the second. */
  @Test
  void twoGroupsQueueTheirKernelsInTheOrderOfTheCalls() {
    pair.run(
        (comm, site) -> {
          Span first = site.allocate(40).as(INT32);
          Span second = site.allocate(40).as(INT32);
          try (Communicator other = comm.split(0, comm.rank())) {
            for (int round = 0; round < 20; round++) {
              Thread.sleep(comm.rank() * (round % 4L));
              Work early = comm.async().allReduce(first, SUM);
              other.allReduce(second, SUM);
              early.await();
            }
          }
        });
    assertThat(Audit.count(Count.KERNELS)).isEqualTo(80);
  }

  @ParameterizedTest
  @CsvSource({
    "NCCL,FLOAT32,SUM,5,2,0",
    "NCCL,FLOAT32,SUM,0,0,0",
    "NCCL,INT16,SUM,5,0,4",
    "NCCL,INT32,BIT_XOR,5,0,4",
    "REPRODUCIBLE,FLOAT32,SUM,5,0,4",
    "REPRODUCIBLE,INT32,SUM,5,2,0",
    "SHARED_GPU,FLOAT32,SUM,5,0,4",
    "SHARED_GPU,FLOAT32,SUM,0,0,0",
    "NCCL_OFF,FLOAT32,SUM,5,0,4",
    "NO_NCCL,FLOAT32,SUM,1100000,0,12"
  })
  void aCallTakesOnePath(
      Job.Setup setup, DataType type, String name, int count, int kernels, int copies) {
    ReduceOp op = name.equals("SUM") ? SUM : ReduceOp.BIT_XOR;
    new Job(setup, 2)
        .run((comm, site) -> comm.allReduce(site.allocate(count * type.bytes()).as(type), op));
    assertThat(
            Stream.of(Count.KERNELS, Count.BACKGROUND_COPIES, Count.BLOCKING_COPIES, Count.ABORTS))
        .map(each -> (int) Audit.count(each))
        .containsExactly(kernels, copies, 0, 0);
  }

  @Test
  void aMismatchedCallNeverReachesIt() {
    pair.run(
        (comm, site) ->
            assertThatThrownBy(() -> comm.allReduce(site.zeros(1 + comm.rank()), SUM))
                .isInstanceOf(MismatchException.class));
    assertThat(Audit.count(Count.KERNELS)).isZero();
  }

  /** Joins, and then gives GPUs a fault. */
  private void joinAndInflict(Communicator comm, Site site, Fault fault, int... gpus)
      throws Exception {
    comm.allReduce(site.ints(1), SUM);
    both.await();
    Doubles.inflict(fault, gpus);
    both.await();
  }

  /** Checks that both were aborted, and that the GPUs are of use again. */
  private void assertRecovery(Communicator comm, Site site, Fault fault) throws Exception {
    awaitCount(Count.ABORTS, 2);
    both.await();
    Doubles.inflict(fault);
    try (Communicator again = comm.shrink()) {
      Span one = site.ints(1);
      again.allReduce(one, SUM);
      assertThat(site.read(one)).containsExactly(2);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"STALL", "CONNECT"})
  void aCallThatDoesNotEndTimesOutAndIsAborted(Fault fault) {
    pair.run(
        (comm, site) -> {
          Span span = site.zeros(9);
          joinAndInflict(comm, site, fault, 1);
          assertThatThrownBy(() -> comm.withTimeout(BRIEF).allReduce(span, SUM))
              .isInstanceOf(TuttiTimeoutException.class)
              .hasMessageContainingAll("allReduce", "on device memory");
          assertRecovery(comm, site, fault);
        });
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "REFUSE,1,ncclAllReduce: unhandled system error",
    "REFUSE,9,ncclAllReduce: unhandled system error",
    "BREAK,1,network error"
  })
  void itsErrorFailsEveryRankAndItIsAborted(Fault fault, int count, String text) {
    pair.run(
        (comm, site) -> {
          Span span = site.zeros(count);
          joinAndInflict(comm, site, fault, 1);
          assertThatThrownBy(() -> comm.allReduce(span, SUM))
              .isInstanceOf(TuttiException.class)
              .hasMessageContainingAll("rank 1", text, "NCCL_DEBUG");
          assertRecovery(comm, site, fault);
        });
  }

  @Tag("long")
  @Test
  void aRefusedJoinSaysHowToDoWithout() {
    Doubles.inflict(Fault.REFUSE_JOIN, 0, 1);
    pair.run(
        (comm, site) ->
            assertThatThrownBy(() -> comm.allReduce(site.ints(1), SUM))
                .isInstanceOf(TuttiException.class)
                .hasMessageContainingAll("ncclCommInitRank", "TUTTI_NCCL=off"));
  }

  @Tag("long")
  @Test
  void aJoinThatHangsTimesOutAndIsAbortedIfItEverEnds() {
    Doubles.inflict(Fault.HANG_IN_JOIN, 0, 1);
    pair.run(
        (comm, site) -> {
          Span span = site.zeros(1);
          Work call = comm.async().allReduce(span, SUM);
          awaitCount(Count.JOINS, 2);
          both.await();
          assertThatThrownBy(() -> comm.withTimeout(BRIEF).barrier())
              .isInstanceOf(TuttiTimeoutException.class);
          assertThatThrownBy(call::await).isInstanceOf(TuttiTimeoutException.class);
        });
    Doubles.inflict(Fault.HANG_IN_JOIN);
    awaitCount(Count.ABORTS, 2);
  }

  /** Its kernel holds up the stream, so the caller may be waiting in the driver instead. */
  @Test
  void aLaunchedCallHasItsDeadlineThoughNobodyAwaitsIt() {
    pair.run(
        (comm, site) -> {
          Span span = site.zeros(1);
          joinAndInflict(comm, site, Fault.STALL, 0, 1);
          Work call = comm.withTimeout(BRIEF.multipliedBy(3)).async().allReduce(span, SUM);
          assertRecovery(comm, site, Fault.STALL);
          assertThatThrownBy(call::await).isInstanceOf(TuttiTimeoutException.class);
        });
  }

  /** The driver frees memory only once the GPU is idle. */
  @Test
  void freeingOneCallsMemoryDoesNotHideTheStallOfTheNext() {
    pair.run(
        (comm, site) -> {
          Span kept = site.zeros(1);
          Site brief = new Site(site.gpu);
          Span doomed = brief.zeros(1);
          joinAndInflict(comm, site, Fault.BUSY, 0, 1);
          Work first = comm.async().allReduce(doomed, SUM);
          Work second = comm.async().broadcast(kept, 0);
          brief.close();
          both.await();
          awaitCount(Count.KERNELS, 6);
          Doubles.inflict(Fault.STALL_BROADCASTS, 0, 1);
          Doubles.inflict(Fault.BUSY);
          first.await();
          both.await();
          comm.abort();
          assertThatThrownBy(second::await).isInstanceOf(TuttiException.class);
          assertRecovery(comm, site, Fault.STALL_BROADCASTS);
        });
  }

  /** A new kind of call is made by a thread of its own, which must not find the handle freed. */
  @Test
  void anAbortDoesNotOvertakeALaunch() {
    for (int round = 0; round < 20; round++) {
      new Job(Job.Setup.NCCL, 1)
          .run(
              (comm, site) -> {
                Span span = site.zeros(1);
                comm.allReduce(span, SUM);
                Work _ = comm.async().broadcast(span, 0);
                comm.shrink().close();
              });
    }
    awaitCount(Count.ABORTS, 20);
    assertThat(Audit.count(Count.VIOLATIONS)).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"NCCL", "NCCL_OFF"})
  void aCallIsNotDoneWhileTheCallersKernelRuns(Job.Setup setup) {
    new Job(setup, 2)
        .run(
            (comm, site) -> {
              Span span = site.ints(1);
              joinAndInflict(comm, site, Fault.BUSY, 1);
              Work call = comm.async().allReduce(span, SUM);
              assertThat(call.await(Duration.ofMillis(30))).isFalse();
              both.await();
              Doubles.inflict(Fault.BUSY);
              call.await();
              assertThat(site.read(span)).containsExactly(2);
            });
  }
}
