package dev.tutti.conformance;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.Work;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A timed wait can end in the middle of a long block, though nothing holds the block up. */
class TimedWaitTest {
  private static final int COUNT = (5 << 20) + 3;

  /** The progress thread may finish a call while its caller is off the core, but not every time. */
  private static final int MAX_ATTEMPTS = 100;

  @ParameterizedTest
  @CsvSource({"true, true, false", "true, false, true", "false, true, true", "false, false, false"})
  void aLentBlockIsCopiedInTurns(boolean broadcasts, boolean mapped, boolean intoHeap) {
    Tutti.runThreads(
        2,
        comm -> {
          try (Arena arena = mapped ? comm.newArena() : Arena.ofShared();
              Communicator side = comm.subgroup(0, 1)) {
            MemorySegment data =
                intoHeap && comm.rank() == 1
                    ? MemorySegment.ofArray(new long[COUNT])
                    : arena.allocate(JAVA_LONG, COUNT);
            long waitsEnded = 0;
            for (int attempt = 0; attempt < MAX_ATTEMPTS && waitsEnded == 0; attempt++) {
              boolean arrived = move(comm, side, data, broadcasts, attempt);
              waitsEnded = side.allReduce(arrived ? 0L : 1L, ReduceOp.SUM);
            }
            assertThat(waitsEnded).isOne();
          }
        });
  }

  /** Returns whether the block had all come when a wait of no length ended. Rank 0 starts first. */
  private static boolean move(
      Communicator comm, Communicator side, MemorySegment data, boolean broadcasts, long mark) {
    Span span = Span.of(data, DataType.INT64);
    Work work;
    if (comm.rank() == 0) {
      for (int index = 0; index < COUNT; index++) {
        data.setAtIndex(JAVA_LONG, index, index + mark);
      }
      work = broadcasts ? comm.async().broadcast(span, 0) : comm.async().send(span, 1, 0);
      side.barrier();
    } else {
      side.barrier();
      work = broadcasts ? comm.async().broadcast(span, 0) : comm.async().receive(span, 0, 0);
    }
    work.await(Duration.ZERO);
    boolean arrived = data.getAtIndex(JAVA_LONG, COUNT - 1) == COUNT - 1 + mark;
    work.await();
    int right = 0;
    while (right < COUNT && data.getAtIndex(JAVA_LONG, right) == right + mark) {
      right++;
    }
    assertThat(right).isEqualTo(COUNT);
    return arrived;
  }
}
