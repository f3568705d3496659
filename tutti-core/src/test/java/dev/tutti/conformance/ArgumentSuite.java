package dev.tutti.conformance;

import static dev.tutti.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Batch;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.PreparedCall;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.Work;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.IntFunction;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A bad argument is named before any traffic, and a job whose ranks all gave one goes on. */
abstract class ArgumentSuite extends Suite {
  ArgumentSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  private static void refused(String message, ThrowingCallable call) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message);
  }

  private interface Misuse {
    void commit(Communicator comm, Span four, Span other);
  }

  private void check(Misuse misuse) {
    run(
        2,
        comm -> {
          int[] data = {1, 2, 3, 4, 5, 6, 7, 8};
          misuse.commit(comm, Span.of(data).slice(0, 4), Span.of(data).slice(4, 4));
          assertThat(data).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
          assertThat(comm.allReduce(1L, SUM)).isEqualTo(2);
        });
  }

  @Test
  void sizesThatDoNotFit() {
    check(
        (comm, four, other) -> {
          Span two = other.slice(0, 2);
          refused("out has 2 elements", () -> comm.allReduce(four, two, SUM));
          refused("out has 4 elements", () -> comm.async().allGather(four, other));
          refused("do not divide", () -> comm.reduceScatter(four.slice(0, 3), two, SUM));
          refused("counts must have", () -> comm.allGatherV(two, four, new long[3]));
          refused("counts[0] is -1", () -> comm.allGatherV(two, four, new long[] {-1, 2}));
          refused("add up", () -> comm.allGatherV(two, four, new long[] {2, Long.MAX_VALUE}));
          refused("in has 2 elements", () -> comm.allGatherV(two, four, new long[] {1, 1}));
          refused("3 at a time", () -> comm.allReduce(four, Reference.composition(3)));
          refused("do not fit", () -> four.slice(1, Long.MAX_VALUE));
        });
  }

  @Test
  void overlapsThatAreNotInPlace() {
    check(
        (comm, four, other) -> {
          refused("overlaps", () -> comm.allReduce(four.slice(0, 3), four.slice(1, 3), SUM));
          refused("overlaps", () -> comm.allGather(four.slice(2 - 2 * comm.rank(), 2), four));
          refused("overlaps", () -> comm.sendReceive(four, 0, four.slice(3, 1), 0));
          refused(
              "overlaps", () -> comm.exchange(new Batch().receive(four, 0, 0).receive(four, 1, 0)));
          Span readOnly = Span.of(four.segment().asReadOnly(), DataType.INT32);
          refused("overlaps", () -> comm.allReduce(readOnly.slice(0, 3), four.slice(1, 3), SUM));
        });
  }

  @Test
  void typesOperatorsRanksAndTags() {
    check(
        (comm, four, other) -> {
          refused("floating-point", () -> comm.allReduce(four, ReduceOp.AVERAGE));
          refused("integer type", () -> comm.allReduce(1.0, ReduceOp.BIT_OR));
          refused("out is FLOAT32", () -> comm.allReduce(four, other.as(DataType.FLOAT32), SUM));
          refused("root is 2", () -> comm.broadcast(four, 2));
          refused("root is -1", () -> comm.broadcastBytes(new byte[1], -1));
          refused("to is 2", () -> comm.send(four, 2, 0));
          refused("from is -3", () -> comm.async().receive(four, -3, 0));
          refused("tag is -1", () -> comm.send(four, 0, Communicator.ANY_TAG));
          refused("color is -2", () -> comm.split(-2, 0));
          refused("ranks holds 0", () -> comm.subgroup(0, 0, 1));
          refused("timeout", () -> comm.withTimeout(Duration.ZERO));
          refused("nativeOrder", () -> Span.of(ByteBuffer.allocate(4).asFloatBuffer()));
        });
  }

  @Test
  void nulls() {
    check(
        (comm, four, other) -> {
          refused("op is null", () -> comm.allReduce(four, null));
          refused("op is null", () -> comm.allReduce(new int[1], null));
          refused("in is null", () -> comm.allReduce((float[]) null, SUM));
          refused("data is null", () -> comm.send(null, 0, 0));
          refused("payload is null", () -> comm.allGatherBytes(null));
          refused("batch is null", () -> comm.exchange(null));
          refused("batch is null", () -> comm.async().exchange(null));
          refused("ranks is null", () -> comm.subgroup((int[]) null));
        });
  }

  @Test
  void memoryThatCannotBeUsed() {
    check(
        (comm, four, other) -> {
          refused(
              "read-only",
              () -> comm.allReduce(Span.of(four.segment().asReadOnly(), DataType.INT32), SUM));
          Span confined;
          PreparedCall<Work> prepared;
          try (Arena arena = Arena.ofConfined();
              Arena shared = Arena.ofShared()) {
            confined = Span.of(arena.allocate(16), DataType.INT32);
            refused("confined", () -> comm.async().allReduce(confined, SUM));
            refused("confined", () -> comm.async().send(confined, 0, 0));
            prepared = comm.prepare().allReduce(Span.of(shared.allocate(16), DataType.INT32), SUM);
          }
          refused("closed arena", () -> comm.allReduce(confined, other, SUM));
          refused("closed arena", prepared::start);
        });
  }

  @Test
  void aSpanThatOnlyTheRootUsesIsIgnoredElsewhere() {
    check(
        (comm, four, other) -> {
          long[] sum = new long[2];
          comm.reduce(Span.of(new long[] {1, 2}), comm.rank() == 0 ? Span.of(sum) : four, SUM, 0);
          assertThat(sum[1]).isEqualTo(comm.rank() == 0 ? 4 : 0);
        });
  }

  @Test
  void aCallThatOnlySomeRanksRejectIsNeverPairedWithALaterOne() {
    run(
        2,
        comm -> {
          if (comm.rank() == 0) {
            refused("op", () -> comm.allReduce(1L, ReduceOp.AVERAGE));
          }
          assertThatThrownBy(() -> comm.allReduce(1L, SUM))
              .isInstanceOf(MismatchException.class)
              .hasMessageContaining("bad argument");
        });
  }
}
