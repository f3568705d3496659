package dev.tutti.transport;

import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * The frames of all of a rank's connections, in sizes that are powers of two. The last one returned
 * is the next one taken, while it is still in cache. Channels' credits bound how many there are.
 */
public final class FramePool {
  private static final int SMALLEST_BYTES = 256;

  private final Arena arena;
  private final List<ArrayDeque<Frame>> freeBySize = new ArrayList<>();
  private int made;

  public FramePool(Arena arena) {
    this.arena = arena;
    while (freeBySize.size() <= sizeClass(Frame.MAX_PAYLOAD_BYTES)) {
      freeBySize.add(new ArrayDeque<>());
    }
  }

  /** Returns the room that a payload is given. */
  public static int capacityFor(int bytes) {
    return SMALLEST_BYTES << sizeClass(bytes);
  }

  /** Returns how many smaller capacities there are than a payload's. */
  public static int sizeClass(int bytes) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(bytes - 1, 0) / SMALLEST_BYTES);
  }

  public synchronized Frame take(int bytes) {
    Frame frame = freeBySize.get(sizeClass(bytes)).pollLast();
    return frame != null
        ? frame
        : new Frame(
            made++, arena.allocate(Frame.PAYLOAD_AT + capacityFor(bytes), Frame.PAYLOAD_AT));
  }

  public synchronized void give(Frame frame) {
    freeBySize.get(sizeClass(frame.capacity())).addLast(frame);
  }
}
