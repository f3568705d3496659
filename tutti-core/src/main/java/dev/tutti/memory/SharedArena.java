package dev.tutti.memory;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** An arena that cuts its segments from chunks of the {@link SharedHeap}. */
final class SharedArena implements Arena {
  private static final long FIRST_CHUNK_BYTES = 4 << 20;

  /** Segments that share a cache line would slow each other's ranks down. */
  private static final long LINE_BYTES = 64;

  /** Requests beyond this are left to the JDK, to refuse in its own way. */
  private static final long MAX_BYTES = 1L << 44;

  private static final long CLOSING_NANOS = 1_000_000_000;

  private final SharedHeap heap;
  private final Arena scope = Arena.ofShared();
  private final List<SharedChunk> chunks = new ArrayList<>();
  private MemorySegment unused = MemorySegment.NULL;
  private long nextChunkBytes = FIRST_CHUNK_BYTES;

  SharedArena(SharedHeap heap) {
    this.heap = heap;
  }

  @Override
  public synchronized MemorySegment allocate(long bytes, long alignment) {
    boolean valid = bytes > 0 && alignment > 0 && Long.bitCount(alignment) == 1;
    if (!valid || Math.max(bytes, alignment) > MAX_BYTES || !scope().isAlive()) {
      return scope.allocate(bytes, alignment);
    }
    long step = Math.max(alignment, LINE_BYTES);
    if (unused.byteSize() < bytes + step) {
      try {
        grow(bytes + step);
      } catch (IOException cannotShare) {
        return scope.allocate(bytes, alignment);
      }
    }
    long padding = -unused.address() & (step - 1);
    MemorySegment segment = unused.asSlice(padding, bytes);
    unused = unused.asSlice(padding + bytes);
    return segment;
  }

  private void grow(long atLeast) throws IOException {
    long bytes =
        (Math.max(atLeast, nextChunkBytes) + SharedChunk.PAGE_BYTES - 1) & -SharedChunk.PAGE_BYTES;
    SharedChunk chunk = heap.map(bytes, scope);
    chunks.add(chunk);
    unused = chunk.memory();
    nextChunkBytes = Math.min(2 * nextChunkBytes, 1L << 30);
  }

  @Override
  public MemorySegment.Scope scope() {
    return scope.scope();
  }

  @Override
  public synchronized void close() {
    closeScope();
    heap.forget(chunks);
    chunks.forEach(SharedChunk::unpin);
  }

  /** A call in flight holds the scope during each copy that C makes, and the JDK then refuses. */
  private void closeScope() {
    for (long start = System.nanoTime(); ; Thread.onSpinWait()) {
      try {
        scope.close();
        return;
      } catch (IllegalStateException refused) {
        if (!scope().isAlive() || System.nanoTime() - start > CLOSING_NANOS) {
          throw refused;
        }
      }
    }
  }
}
