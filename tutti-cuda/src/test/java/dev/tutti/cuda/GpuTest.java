package dev.tutti.cuda;

import static dev.tutti.DataType.INT32;
import static dev.tutti.ReduceOp.SUM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tutti.Span;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Making device spans, copying them, and what is refused. */
@ExtendWith(Audit.class)
class GpuTest {
  private final Site site = new Site(Gpu.at(0));
  private final Gpu gpu = site.gpu;

  @AfterEach
  void free() {
    site.close();
  }

  @Test
  void newMemoryIsZeroAndOutOfTheCpusReach() {
    Span span = site.zeros(1000);
    assertThat(site.read(span)).containsOnly(0);
    assertThatThrownBy(() -> span.segment().get(ValueLayout.JAVA_INT, 0))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aCopyOfSeveralPiecesGoesThereAcrossAndBack() {
    int[] values = new SplittableRandom(1).ints(2_100_000).toArray();
    Span second = site.zeros(values.length + 1).slice(1, values.length);
    gpu.copy(site.ints(values), second);
    assertThat(Arrays.mismatch(site.read(second), values)).isEqualTo(-1);
  }

  @Test
  void aWrappedAddressIsTheSameMemory() {
    long address = site.ints(1, 2, 3).segment().address();
    assertThat(site.read(gpu.wrap(address + 4, INT32, 2))).containsExactly(2, 3);
    assertThat(site.read(gpu.wrap(0, INT32, 0))).isEmpty();
    assertRefused(() -> gpu.wrap(address + 1, INT32, 1), "not aligned");
    assertRefused(() -> gpu.wrap(address, INT32, 1L << 40), "not in the memory of GPU 0");
    try (Arena arena = Arena.ofConfined()) {
      assertRefused(
          () -> gpu.wrap(arena.allocate(8, 8).address(), INT32, 2), "not in the memory of GPU 0");
    }
  }

  @Test
  void badRequestsAreRefusedAndLoseNothing() {
    Span span = site.ints(1, 2, 3);
    assertRefused(() -> Gpu.at(Gpu.count()), "but the GPUs are 0 to");
    assertRefused(() -> gpu.allocate(INT32, -1, Arena.global()), "count is -1");
    assertRefused(() -> gpu.onStream(Abi.CU_STREAM_PER_THREAD), "per-thread stream");
    assertRefused(() -> gpu.copy(span, Span.of(new int[2])), "but to is INT32[2]");
    assertRefused(() -> gpu.copy(span.slice(0, 2), span.slice(1, 2)), "overlaps");
    assertRefused(() -> gpu.copy(Span.of(new int[1]), Span.of(new int[1])), "not in the memory");
    assertThatThrownBy(() -> gpu.allocate(INT32, 1L << 42, Arena.global()))
        .isInstanceOf(OutOfMemoryError.class)
        .hasMessageContaining("GPU 0 has no room");
    Site closed = new Site(gpu);
    Span gone = closed.zeros(3);
    closed.close();
    assertThatThrownBy(() -> closed.zeros(1)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> gpu.copy(gone, span)).hasMessageContaining("arena is closed");
    assertThat(site.read(span)).containsExactly(1, 2, 3);
  }

  private static void assertRefusedCall(Job.Body call, String text) {
    new Job(Job.Setup.NCCL, 1).run((comm, site) -> assertRefused(() -> call.run(comm, site), text));
  }

  @Test
  void aCallsSpansMustLieTogether() {
    assertRefusedCall(
        (comm, on) -> comm.allReduce(on.ints(1), Span.of(new int[1]), SUM),
        "out is in host memory");
    assertRefusedCall(
        (comm, on) -> comm.allReduce(on.ints(1), gpu.onStream(1).view(on.ints(1)), SUM),
        "different devices or streams");
    assertRefusedCall(
        (comm, on) -> comm.sparseAllReduce(9, new long[1], on.ints(1), SUM),
        "must be in host memory");
  }

  @Test
  void aRankKeepsToOneGpu() {
    assumeTrue(Gpu.count() > 1, "needs two GPUs");
    try (Site other = new Site(Gpu.at(1))) {
      Span there = other.ints(1);
      assertRefused(() -> gpu.view(there), "not in the memory of GPU 0");
      assertRefused(
          () -> gpu.wrap(there.segment().address(), INT32, 1), "not in the memory of GPU 0");
      assertRefusedCall(
          (comm, on) -> {
            comm.allReduce(on.ints(1), SUM);
            comm.allReduce(there, SUM);
          },
          "give each GPU a rank");
    }
  }

  private static void assertRefused(ThrowingCallable call, String text) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(text);
  }
}
