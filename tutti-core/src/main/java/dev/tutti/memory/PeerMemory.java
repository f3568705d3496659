package dev.tutti.memory;

import dev.tutti.os.Linux;
import dev.tutti.os.SharedFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** One thread's way into the memory of another rank on this host. */
public final class PeerMemory implements AutoCloseable {
  private static final long WINDOW_BYTES = 1L << 30;

  /** A call uses two at most: what it reads, and where it replies. */
  private static final int WINDOWS = 4;

  /** A mapped part of the peer's {@link SharedHeap}, which starts at {@code start} in its file. */
  public record Window(long start, MemorySegment memory, Arena arena) {}

  private final long pid;
  private final String heapName;
  private final MemorySegment scratch;
  private final List<Window> recentLast = new ArrayList<>();

  PeerMemory(long pid, String heapName, Arena arena) {
    this.pid = pid;
    this.heapName = heapName;
    this.scratch = arena.allocate(Linux.SCRATCH_BYTES, Long.BYTES);
  }

  /** Returns a window that covers a range of the peer's heap. The last few returned stay mapped. */
  @SuppressWarnings("MustBeClosedChecker") // The window keeps its arena.
  public Window window(long offset, long bytes) throws IOException {
    for (int index = recentLast.size() - 1; index >= 0; index--) {
      Window window = recentLast.get(index);
      long at = offset - window.start();
      if (at >= 0 && at + bytes <= window.memory().byteSize()) {
        if (index < recentLast.size() - 1) {
          recentLast.add(recentLast.remove(index));
        }
        return window;
      }
    }
    if (recentLast.size() == WINDOWS) {
      recentLast.removeFirst().arena().close();
    }
    long start = offset & -WINDOW_BYTES;
    long end = (offset + bytes + WINDOW_BYTES - 1) & -WINDOW_BYTES;
    Arena arena = Arena.ofShared();
    recentLast.add(new Window(start, SharedFile.map(heapName, start, end - start, arena), arena));
    return recentLast.getLast();
  }

  /** Has the kernel copy from any address of the peer's, and returns whether it did. */
  public boolean pull(long address, MemorySegment target, long at, int bytes) {
    return Linux.readProcess(pid, address, target, at, bytes, scratch);
  }

  @Override
  public void close() {
    recentLast.forEach(window -> window.arena().close());
    recentLast.clear();
  }
}
