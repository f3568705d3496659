package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class UnevenSlicesTest {
  /**
   * One step takes a host-mate's plain message and sends a packed one, for a block that is over.
   */
  @Test
  void theLastBlockOfAPackedAllReduceMayHaveFewerSlicesThanTheRest() {
    int ranks = 8;
    Tutti.builder()
        .set("TUTTI_SIMULATED_HOSTS", "4")
        .set("TUTTI_ALGORITHMS", "all_reduce=rails-halving-doubling")
        .runThreads(
            ranks,
            comm -> {
              for (int whole = 8 << 10; whole <= 64 << 10; whole *= 2) {
                long[] values = LongStream.rangeClosed(0, whole).toArray();
                comm.allReduce(values, ReduceOp.SUM);
                assertThat(values)
                    .isEqualTo(LongStream.rangeClosed(0, whole).map(i -> ranks * i).toArray());
              }
            });
  }
}
