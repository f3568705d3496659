package dev.tutti.engine;

import dev.tutti.memory.Neighbours;
import dev.tutti.memory.SharedChunk;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A block that peers read where it lies, in place of a copy through the channel. They find it by
 * its <em>handle</em>: an offset in this rank's shared heap, or an address with the sign bit set.
 *
 * <p>A pinned chunk of the heap stays right whatever its arena does. Other memory can be freed
 * under a peer that pulls from it, so that peer waits for the lender to confirm that it was not.
 */
final class Loan {
  /** The handle of no block. */
  static final long NONE = -1;

  /** Below this, a loan's extra message costs more than the copies that it saves. */
  static final long MIN_BYTES = 4 << 10;

  /** The same for the system call that pulls. */
  private static final long MIN_PULLED_BYTES = 16 << 10;

  private final Neighbours neighbours;
  private MemorySegment lent = MemorySegment.NULL;
  private @Nullable SharedChunk chunk;
  private long handle = NONE;
  private long bytes;

  Loan(Neighbours neighbours) {
    this.neighbours = neighbours;
  }

  static boolean isPulled(long handle) {
    return handle < 0;
  }

  /** Lends a block if it is in the shared heap, or else if it may and can be pulled. */
  boolean begin(Buffer buffer, long at, long length, boolean mayPull) {
    if (length < MIN_BYTES || !buffer.isNative()) {
      return false;
    }
    MemorySegment segment = buffer.segment();
    SharedChunk pinned = neighbours.canMap() ? neighbours.heap().pin(segment) : null;
    if (pinned != null) {
      chunk = pinned;
      handle = pinned.offsetOf(segment.address() + at);
    } else if (mayPull && neighbours.canPull() && length >= MIN_PULLED_BYTES) {
      handle = Long.MIN_VALUE | (segment.address() + at);
    } else {
      return false;
    }
    lent = segment;
    bytes = length;
    return true;
  }

  long handle() {
    return handle;
  }

  /**
   * Ends the loan, once its borrowers are done.
   *
   * @throws IllegalStateException if they may not have seen the block as it was
   */
  void end() {
    boolean intact = lent.scope().isAlive() && (chunk == null || chunk.isShared());
    drop();
    if (!intact) {
      throw new IllegalStateException(
          "a span's arena was closed during the call, or held the output of another call that failed");
    }
  }

  /**
   * Ends the loan in a failed call. A block that peers may be writing is put out of their reach.
   */
  void abandon(boolean writable) {
    if (chunk != null && writable) {
      chunk.revoke(handle, bytes);
    }
    drop();
  }

  private void drop() {
    if (chunk != null) {
      chunk.unpin();
      chunk = null;
    }
    lent = MemorySegment.NULL;
    handle = NONE;
  }
}
