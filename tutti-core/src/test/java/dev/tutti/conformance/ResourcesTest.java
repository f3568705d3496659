package dev.tutti.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a rank uses, at the two extremes. */
class ResourcesTest {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private static long cpuNanosOfTuttisThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("tutti-"))
        .mapToLong(thread -> Math.max(0, THREADS.getThreadCpuTime(thread.threadId())))
        .sum();
  }

  private static long cpuNanosDuring(Duration time) throws InterruptedException {
    long before = cpuNanosOfTuttisThreads();
    Thread.sleep(time);
    return cpuNanosOfTuttisThreads() - before;
  }

  /** Rank 1 blocks, and rank 2 has a call under way in the background. */
  @Test
  void idleRanksUseAlmostNoCpu() {
    Duration idle = Duration.ofMillis(700);
    long limitNanos = idle.toNanos() / 10;
    Tutti.runThreads(
        3,
        comm -> {
          comm.barrier();
          if (comm.rank() == 0) {
            // Settling down costs CPU once, as does publishing a long wait to JMX.
            long used = cpuNanosDuring(idle);
            for (int tries = 0; tries < 10 && used >= limitNanos; tries++) {
              used = cpuNanosDuring(idle);
            }
            assertThat(used).isLessThan(limitNanos);
          }
          if (comm.rank() == 2) {
            comm.async().barrier().toFuture().get();
          } else {
            comm.barrier();
          }
        });
  }

  /** The root's span is a sparse file, so only the other rank's takes memory. */
  @Test
  @Tag("long")
  void aCountMayBeBeyondAnInt(@TempDir Path directory) {
    long count = (1L << 31) + 77;
    long[] marked = {0, Integer.MAX_VALUE, 1L << 31, count - 1};
    Tutti.runThreads(
        2,
        comm -> {
          try (Arena arena = Arena.ofConfined();
              FileChannel file =
                  FileChannel.open(directory.resolve("sparse"), CREATE, READ, WRITE)) {
            MemorySegment data;
            if (comm.rank() == 0) {
              data = file.map(FileChannel.MapMode.READ_WRITE, 0, count, arena);
              Arrays.stream(marked).forEach(at -> data.set(JAVA_BYTE, at, (byte) (at % 101 + 1)));
            } else {
              data = arena.allocate(count);
            }
            comm.broadcast(Span.of(data, DataType.INT8), 0);
            for (long at : marked) {
              assertThat(data.get(JAVA_BYTE, at)).isEqualTo((byte) (at % 101 + 1));
            }
            assertThat(data.get(JAVA_BYTE, count - 2)).isZero();
          }
        });
  }

  /** The pattern's period is odd, so a slice in the wrong place shows. */
  @Test
  @Tag("long")
  void anAllReduceMayBeBeyondAnInt() {
    long count = (1L << 31) + 77;
    byte[] terms = new byte[1_000_003];
    new Random(1).nextBytes(terms);
    Tutti.runThreads(
        2,
        comm -> {
          try (Arena arena = comm.rank() == 0 ? comm.newArena() : Arena.ofConfined()) {
            MemorySegment data = arena.allocate(count);
            MemorySegment own = multiple(terms, comm.rank() + 1);
            for (long at = 0; at < count; at += terms.length) {
              MemorySegment.copy(own, 0, data, at, Math.min(terms.length, count - at));
            }
            comm.allReduce(Span.of(data, DataType.INT8), ReduceOp.SUM);
            MemorySegment sums = multiple(terms, 3);
            for (long at = 0; at < count; at += terms.length) {
              long length = Math.min(terms.length, count - at);
              assertThat(MemorySegment.mismatch(data, at, at + length, sums, 0, length))
                  .as("from %d", at)
                  .isEqualTo(-1);
            }
          }
        });
  }

  private static MemorySegment multiple(byte[] terms, int factor) {
    byte[] products = new byte[terms.length];
    for (int index = 0; index < terms.length; index++) {
      products[index] = (byte) (terms[index] * factor);
    }
    return MemorySegment.ofArray(products);
  }
}
