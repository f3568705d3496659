package dev.tutti.device;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;

/**
 * What one group's calls borrow on a device: streams for copies, events, pinned memory and scratch.
 * All of it is kept for reuse, because freeing any can wait for the whole device.
 */
public final class Workspace {
  /** The largest page in use. Pinned ranges may not share one. */
  private static final long PAGE_BYTES = 64 << 10;

  private static final long POLL_NANOS = 1_000_000;

  /** Things of one kind, by their size, which is a power of two. */
  private static final class Shelf<T> {
    final List<T> all = new ArrayList<>();
    private final Map<Long, Deque<T>> spare = new HashMap<>();

    T take(long bytes, LongFunction<T> maker) {
      T thing = spare(bytes).poll();
      if (thing == null) {
        thing = maker.apply(sizeFor(bytes));
        all.add(thing);
      }
      return thing;
    }

    Deque<T> spare(long bytes) {
      return spare.computeIfAbsent(sizeFor(bytes), _ -> new ArrayDeque<>());
    }

    private static long sizeFor(long bytes) {
      return Long.highestOneBit(2 * Math.max(bytes, PAGE_BYTES) - 1);
    }
  }

  public final Device device;

  /** Copies from the device and to it have a stream each, so that they overlap. */
  public final long downloads;

  public final long uploads;

  private final Arena hostMemory;
  private final Shelf<MemorySegment> pinned = new Shelf<>();
  private final Shelf<Long> scratch = new Shelf<>();
  private final Shelf<Long> events = new Shelf<>();

  /** Takes over the arena. */
  public Workspace(Device device, Arena hostMemory) {
    this.device = device;
    this.hostMemory = hostMemory;
    downloads = device.openStream();
    uploads = device.openStream();
  }

  /** Returns pinned host memory of at least a size. */
  public MemorySegment takePinned(long bytes) {
    return pinned.take(
        bytes,
        size -> {
          MemorySegment pages = hostMemory.allocate(size, PAGE_BYTES);
          device.pin(pages);
          return pages;
        });
  }

  public void givePinned(MemorySegment memory) {
    pinned.spare(memory.byteSize()).push(memory);
  }

  public long takeScratch(long bytes) {
    return scratch.take(bytes, device::allocate);
  }

  public void giveScratch(long address, long bytes) {
    scratch.spare(bytes).push(address);
  }

  /** Returns a mark at the end of what is now queued on a stream. */
  public long mark(long stream) {
    long event = events.take(0, _ -> device.openEvent());
    device.record(event, stream);
    return event;
  }

  /** Returns whether the stream has passed a mark, which is then used up. */
  public boolean consume(long mark) {
    boolean passed = device.hasPassed(mark);
    if (passed) {
      events.spare(0).push(mark);
    }
    return passed;
  }

  /** Waits until a stream has passed a mark. */
  public void await(long mark) {
    while (!device.hasPassed(mark)) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  /** Waits for its copies, which wait for nothing else. */
  public void quiesce() {
    device.synchronize(downloads);
    device.synchronize(uploads);
  }

  public void close() {
    events.all.forEach(device::closeEvent);
    device.closeStream(downloads);
    device.closeStream(uploads);
    scratch.all.forEach(device::free);
    pinned.all.forEach(device::unpin);
    hostMemory.close();
  }
}
