package dev.tutti.transport;

import java.lang.foreign.MemorySegment;

/**
 * An ordered, bounded stream of messages to and from one peer. Messages are written and read where
 * they lie, in native memory. No method waits, and one thread at a time calls them.
 *
 * <p>A channel takes at least four messages that the peer has not yet released.
 */
public abstract class Channel {
  /** In place of an offset: there is no room, or no message. */
  public static final long NONE = -1;

  /** How many kinds of message a lane may have. */
  public static final int KINDS = 8;

  protected MemorySegment outbound = MemorySegment.NULL;
  protected MemorySegment inbound = MemorySegment.NULL;
  protected int kind;
  protected long tag;

  /**
   * Returns where in {@link #outbound} to write the next message, or {@link #NONE}. Until it is
   * committed, claiming the same size again gives the same place.
   */
  public abstract long claim(int bytes);

  /** Sends the claimed message. */
  public abstract void commit(int kind, long tag);

  /**
   * Returns where in {@link #inbound} the oldest unreleased message is, or {@link #NONE}.
   *
   * @param patience for about how many nanoseconds it may keep looking
   */
  public abstract long poll(int patience);

  /** Gives up the polled message. */
  public abstract void release();

  public final MemorySegment outbound() {
    return outbound;
  }

  public final MemorySegment inbound() {
    return inbound;
  }

  /** Returns the polled message's kind. */
  public final int kind() {
    return kind;
  }

  /** Returns the word that was committed with the polled message. */
  public final long tag() {
    return tag;
  }
}
