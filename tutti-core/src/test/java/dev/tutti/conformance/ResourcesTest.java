package dev.tutti.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.DataType;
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

  /** Rank 1 blocks, and rank 2 has a call under way in the background. */
  @Test
  void idleRanksUseAlmostNoCpu() {
    Duration idle = Duration.ofSeconds(1);
    Tutti.runThreads(
        3,
        comm -> {
          comm.barrier();
          if (comm.rank() == 0) {
            Thread.sleep(400);
            long before = cpuNanosOfTuttisThreads();
            Thread.sleep(idle);
            assertThat(cpuNanosOfTuttisThreads() - before).isLessThan(idle.toNanos() / 10);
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
}
