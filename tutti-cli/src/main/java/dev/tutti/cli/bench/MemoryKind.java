package dev.tutti.cli.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;

/** Where the buffers live. */
enum MemoryKind {
  HEAP,
  NATIVE,
  SHARED,
  DEVICE;

  private static final int PAGE_BYTES = 4096;
  private static final long MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
  Arena newArena(Communicator comm) {
    return this == SHARED ? comm.newArena() : Arena.ofConfined();
  }

  /** Returns host memory. On the heap, this is the array that a program would use for the type. */
  Span allocate(Arena arena, DataType type, long count) {
    if (this != HEAP) {
      return Span.of(arena.allocate(count * type.bytes(), PAGE_BYTES), type);
    }
    int length = Math.toIntExact(count);
    Span array =
        switch (type) {
          case INT8, UINT8 -> Span.of(new byte[length]);
          case INT16, UINT16, FLOAT16, BFLOAT16 -> Span.of(new short[length]);
          case INT32, UINT32 -> Span.of(new int[length]);
          case INT64, UINT64 -> Span.of(new long[length]);
          case FLOAT32 -> Span.of(new float[length]);
          case FLOAT64 -> Span.of(new double[length]);
        };
    return array.as(type);
  }

  /** Returns the largest buffer such that two for each rank take half of the memory. */
  long maxBufferBytes(int ranksOnHost, int ranksInProcess) {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long ofHost = system.getTotalMemorySize() / 4 / ranksOnHost;
    long ofHeap = Math.min(Runtime.getRuntime().maxMemory() / 4 / ranksInProcess, MAX_ARRAY_LENGTH);
    return this == HEAP ? Math.min(ofHost, ofHeap) : ofHost;
  }
}
