package dev.tutti.memory;

import dev.tutti.os.MemoryFile;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A mapped run of the {@link SharedHeap}. Its arena holds one pin and each loan another, so a peer
 * still reads the right bytes when the arena is closed in mid-call.
 */
public final class SharedChunk {
  /** A multiple of every page size. */
  static final long PAGE_BYTES = 64 << 10;

  private final SharedHeap heap;
  private final MemoryFile file;
  private final long offset;
  private final MemorySegment memory;
  private final long address;
  private final AtomicInteger pins = new AtomicInteger(1);
  private final BitSet detachedPages = new BitSet();
  private volatile boolean detached;

  SharedChunk(SharedHeap heap, MemoryFile file, long offset, MemorySegment memory) {
    this.heap = heap;
    this.file = file;
    this.offset = offset;
    this.memory = memory;
    this.address = memory.address();
  }

  MemorySegment memory() {
    return memory;
  }

  long address() {
    return address;
  }

  boolean holds(MemorySegment segment) {
    long at = segment.address() - address;
    return at >= 0 && at + segment.byteSize() <= memory.byteSize();
  }

  /** Returns where in the heap's file an address of this chunk lies. */
  public long offsetOf(long inside) {
    return offset + inside - address;
  }

  /** Returns whether what peers see of this chunk is still what this process sees. */
  public boolean isShared() {
    return !detached && memory.scope().isAlive();
  }

  boolean pin() {
    for (int held = pins.get(); held > 0 && isShared(); held = pins.get()) {
      if (pins.compareAndSet(held, held + 1)) {
        return true;
      }
    }
    return false;
  }

  public void unpin() {
    if (pins.decrementAndGet() == 0) {
      file.discard(offset, memory.byteSize());
      heap.release();
    }
  }

  /**
   * Puts a pinned range beyond the reach of peers that were invited to write it, even one that is
   * stopped and may resume. The chunk is never lent again.
   */
  public synchronized void revoke(long fileOffset, long bytes) {
    detached = true;
    int end = (int) Math.ceilDiv(fileOffset - offset + bytes, PAGE_BYTES);
    // Pages are detached once only: mapping one again would drop what was written to it since.
    int first = detachedPages.nextClearBit((int) ((fileOffset - offset) / PAGE_BYTES));
    while (first < end) {
      int next = detachedPages.nextSetBit(first);
      int stop = next < 0 ? end : Math.min(next, end);
      detach(first * PAGE_BYTES, (stop - first) * PAGE_BYTES);
      detachedPages.set(first, stop);
      first = detachedPages.nextClearBit(stop);
    }
  }

  private void detach(long at, long bytes) {
    try {
      file.detach(memory.asSlice(at, bytes), offset + at);
    } catch (IllegalStateException e) {
      if (memory.scope().isAlive()) {
        throw e;
      }
    }
  }
}
