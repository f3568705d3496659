package dev.tutti.memory;

import dev.tutti.os.MemoryFile;
import dev.tutti.os.SharedFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's memory behind {@code newArena()}: a single sparse file, in which no offset is used
 * twice. So a peer finds any of it from an offset alone, and never has to be told of a new arena or
 * a closed one.
 */
public final class SharedHeap {
  /** A heap whose arenas are private. */
  public static final SharedHeap NONE = new SharedHeap(null);

  private static final long FILE_BYTES = 1L << 56;

  private final @Nullable MemoryFile file;
  private volatile SharedChunk[] chunksByAddress = {};
  private long nextOffset;
  private int users = 1;

  private SharedHeap(@Nullable MemoryFile file) {
    this.file = file;
  }

  /** Makes a heap, or returns {@link #NONE} if the system will not. It needs Linux's calls. */
  public static SharedHeap create() {
    try {
      return new SharedHeap(MemoryFile.create(FILE_BYTES));
    } catch (IOException refused) {
      return NONE;
    }
  }

  /** Returns the name by which peers map this heap, or an empty one if they cannot. */
  public String name() {
    return file == null ? "" : file.name();
  }

  @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
  public Arena newArena() {
    return file == null ? Arena.ofShared() : new SharedArena(this);
  }

  /** Returns the chunk that holds a native segment, pinned, or null if peers cannot reach it. */
  public @Nullable SharedChunk pin(MemorySegment segment) {
    SharedChunk[] chunks = chunksByAddress;
    int low = 0;
    int high = chunks.length - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      SharedChunk chunk = chunks[middle];
      if (chunk.holds(segment)) {
        return chunk.pin() ? chunk : null;
      }
      if (chunk.address() < segment.address()) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return null;
  }

  synchronized SharedChunk map(long bytes, Arena arena) throws IOException {
    if (file == null || users == 0 || bytes > FILE_BYTES - nextOffset) {
      throw new IOException("the shared heap is closed or used up");
    }
    MemorySegment memory = SharedFile.map(file.name(), nextOffset, bytes, arena);
    SharedChunk chunk = new SharedChunk(this, file, nextOffset, memory);
    nextOffset += bytes;
    users++;
    SharedChunk[] chunks = Arrays.copyOf(chunksByAddress, chunksByAddress.length + 1);
    chunks[chunks.length - 1] = chunk;
    Arrays.sort(chunks, Comparator.comparingLong(SharedChunk::address));
    chunksByAddress = chunks;
    return chunk;
  }

  synchronized void forget(List<SharedChunk> gone) {
    chunksByAddress =
        Arrays.stream(chunksByAddress)
            .filter(each -> !gone.contains(each))
            .toArray(SharedChunk[]::new);
  }

  /** Gives up a share in the heap: its maker's, or a chunk's. The last one closes the file. */
  public synchronized void release() {
    if (file != null && --users == 0) {
      file.close();
    }
  }
}
