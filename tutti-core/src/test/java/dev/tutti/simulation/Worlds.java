package dev.tutti.simulation;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.function.LongFunction;

/** The way into a {@link SimulatorLoader}'s classes. Each run uses the last one's memory again. */
public final class Worlds implements LongFunction<Report> {
  private final MemorySegment memory = Arena.ofAuto().allocate(32 << 20, 4096);

  private record ZeroingArena(SegmentAllocator slices, MemorySegment.Scope scope) implements Arena {
    @Override
    public MemorySegment allocate(long bytes, long alignment) {
      return slices.allocate(bytes, alignment).fill((byte) 0);
    }

    @Override
    public void close() {
      throw new UnsupportedOperationException();
    }
  }

  public Worlds() {}

  @Override
  public Report apply(long seed) {
    Arena arena = new ZeroingArena(SegmentAllocator.slicingAllocator(memory), memory.scope());
    return new World(seed, arena).run();
  }
}
