package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.ObjectName;

/**
 * The bytes that a JVM holds. It needs native memory tracking, and so a JVM of its own.
 *
 * @param shared the whole of the shared regions, touched or not
 */
record Footprint(long shared, long offHeap, long heap) {
  private static final Pattern REGION = Pattern.compile("(?m)^(\\w+)-(\\w+) .*(memfd:tutti\\S+)");
  private static final Pattern ARENAS = Pattern.compile("Other \\(reserved=(\\d+)");
  private static final int ALL_BUFFERS_BYTES = 512 << 20;

  /** Checks what one host's ranks hold beside their buffers, after long calls and longer ones. */
  static void check() throws Exception {
    try (Arena arena = Arena.ofShared()) {
      MemorySegment buffers = arena.allocate(ALL_BUFFERS_BYTES);
      Tutti.runThreads(2, comm -> makeCalls(comm, buffers, 8)); // This loads the classes.
      Footprint _ = now();
      for (int ranks : new int[] {2, 4, 8, 64}) {
        Footprint[] after = measure(ranks, buffers);
        System.out.println(ranks + " ranks, each: " + after[0] + ", then " + after[1]);
        assertThat(after[1].total()).isBetween(1L << 20, 4L << 20);
        assertThat(after[1].total() - after[0].total()).isLessThan(64 << 10);
      }
    }
  }

  private static Footprint[] measure(int ranks, MemorySegment buffers) throws Exception {
    Footprint before = now();
    Footprint[] after = new Footprint[2];
    CyclicBarrier all = new CyclicBarrier(ranks);
    Tutti.runThreads(
        ranks,
        comm -> {
          for (int pass = 0; pass < after.length; pass++) {
            makeCalls(comm, buffers, pass == 0 ? 8 : 1);
            all.await();
            if (comm.rank() == 0) {
              after[pass] = now().each(before, ranks);
            }
            all.await();
          }
        });
    return after;
  }

  private static void makeCalls(Communicator comm, MemorySegment buffers, int fraction) {
    int ranks = comm.size();
    Span all = Span.of(buffers, DataType.FLOAT32);
    long room = all.count() / ranks / 2;
    Span in = all.slice(2 * room * comm.rank(), room / fraction);
    Span out = all.slice(2 * room * comm.rank() + room, room / fraction);
    Span block = in.slice(0, in.count() / ranks);
    comm.allReduce(in, out, ReduceOp.SUM);
    comm.allReduce(in.as(DataType.BFLOAT16), ReduceOp.SUM);
    comm.reduce(in, out, ReduceOp.MAX, 0);
    comm.reduceScatter(out, block, ReduceOp.SUM);
    comm.scan(in, out, ReduceOp.SUM);
    comm.broadcast(in, ranks - 1);
    comm.allGather(block, out);
    comm.gather(block, out, 0);
    comm.scatter(out, block, 0);
    comm.allToAll(in, out);
    for (int step = 0; step < ranks; step++) {
      comm.sendReceive(block, (comm.rank() + step) % ranks, out, Communicator.ANY_RANK, step);
    }
  }

  private static Footprint now() throws Exception {
    System.gc();
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .flatMap(pool -> Stream.ofNullable(pool.getCollectionUsage()))
            .mapToLong(MemoryUsage::getUsed)
            .sum();
    Map<String, Long> regions = new HashMap<>();
    Matcher region = REGION.matcher(Files.readString(Path.of("/proc/self/maps")));
    while (region.find()) {
      regions.put(
          region.group(3),
          Long.parseLong(region.group(2), 16) - Long.parseLong(region.group(1), 16));
    }
    Object summary =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "vmNativeMemory",
                new Object[] {new String[] {"summary", "scale=1"}},
                new String[] {String[].class.getName()});
    return new Footprint(
        regions.values().stream().mapToLong(Long::longValue).sum(),
        Long.parseLong(
            ARENAS.matcher(summary.toString()).results().findFirst().orElseThrow().group(1)),
        heap);
  }

  private Footprint each(Footprint before, int ranks) {
    return new Footprint(
        (shared - before.shared) / ranks,
        (offHeap - before.offHeap) / ranks,
        (heap - before.heap) / ranks);
  }

  private long total() {
    return shared + offHeap + heap;
  }
}
