package dev.tutti.conformance;

import static dev.tutti.Communicator.ANY_RANK;
import static dev.tutti.Communicator.ANY_TAG;
import static dev.tutti.Communicator.NO_COLOR;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import dev.tutti.ResultWork;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.Tutti;
import dev.tutti.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Groups formed from groups, and memory that outlives them. */
abstract class GroupSuite extends Suite {
  GroupSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  private static int[] gather(Communicator group, int value) {
    int[] all = new int[group.size()];
    group.allGather(Span.of(new int[] {value}), Span.of(all));
    return all;
  }

  @Test
  void splitOrdersByKeyAndThenByRankAndLetsARankOptOut() {
    run(
        7,
        comm -> {
          int rank = comm.rank();
          Communicator half = comm.split(rank == 3 ? NO_COLOR : rank % 2, rank < 4 ? 1 : -1);
          if (rank == 3) {
            assertThat(half).isNull();
            return;
          }
          int[] expected = rank % 2 == 0 ? new int[] {4, 6, 0, 2} : new int[] {5, 1};
          assertThat(half.parentRanks()).isEqualTo(expected);
          assertThat(gather(half, rank)).isEqualTo(expected);
          try (Communicator alone = half.split(half.rank(), 0)) {
            assertThat(alone.parentRanks()).containsExactly(half.rank());
            assertThat(alone.allReduce(5L, ReduceOp.SUM)).isEqualTo(5);
          }
        });
  }

  @Test
  void onlyItsMembersFormASubgroupAndNoWildcardHearsThem() {
    run(
        5,
        comm -> {
          Span own = Span.of(new int[] {comm.rank()});
          ResultWork<Status> anything =
              comm.async().receive(Span.of(new int[1]), ANY_RANK, ANY_TAG);
          if (comm.rank() % 2 == 0) {
            try (Communicator evens = comm.subgroup(4, 0, 2)) {
              assertThat(gather(evens, comm.rank())).containsExactly(4, 0, 2);
            }
          }
          comm.send(own, comm.rank(), 9);
          assertThat(anything.result()).isEqualTo(new Status(comm.rank(), 9, 1));
        });
  }

  @Test
  void membersThatGiveDifferentListsDisagree() {
    assertThatThrownBy(() -> run(2, comm -> comm.subgroup(comm.rank(), 1 - comm.rank())))
        .isInstanceOf(MismatchException.class)
        .hasMessageContaining("same order");
  }

  @Test
  void groupsAdvanceApartAndOutliveTheirParent() {
    run(
        4,
        comm -> {
          Communicator first = comm.split(0, 0);
          Communicator second = comm.split(0, -comm.rank());
          comm.close();
          boolean even = comm.rank() % 2 == 0;
          Work work = (even ? first : second).async().barrier();
          (even ? second : first).barrier();
          work.await();
          assertThat(gather(second, comm.rank())).containsExactly(3, 2, 1, 0);
          assertThatIllegalStateException()
              .isThrownBy(comm::barrier)
              .withMessageContaining("closed");
        });
  }

  @Test
  void newArenaIsZeroedAlignedAndOutlivesTheCommunicator() {
    run(
        2,
        comm -> {
          MemorySegment kept;
          for (int round = 0; round < 3; round++) {
            try (Arena arena = comm.newArena()) {
              MemorySegment memory = arena.allocate(2 << 20, 1 << 16);
              assertThat(memory.address() % (1 << 16)).isZero();
              assertThat(memory.mismatch(MemorySegment.ofArray(new byte[2 << 20]))).isEqualTo(-1);
              comm.allReduce(Span.of(memory.fill((byte) round), DataType.INT8), ReduceOp.SUM);
              assertThat(memory.get(JAVA_BYTE, memory.byteSize() - 1))
                  .isEqualTo((byte) (2 * round));
            }
          }
          try (Arena arena = comm.newArena()) {
            kept = arena.allocateFrom(JAVA_INT, 42);
            comm.close();
            assertThat(arena.allocate(8 << 20).get(JAVA_INT, 0)).isZero();
            assertThat(kept.get(JAVA_INT, 0)).isEqualTo(42);
          }
          assertThat(kept.scope().isAlive()).isFalse();
        });
  }
}
