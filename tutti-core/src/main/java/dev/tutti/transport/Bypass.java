package dev.tutti.transport;

import org.jspecify.annotations.Nullable;

/** Frames to and from one peer over a {@link Fabric}, in order. No method waits. */
public interface Bypass {
  /** Takes a frame, and returns whether it is now flushed. */
  boolean send(Frame frame);

  /** Gets on with sending, and returns whether that got anywhere. */
  boolean flush();

  /** Returns whether what was sent needs no more work from this rank. */
  boolean isFlushed();

  /** Gives up on what is not yet sent. What the peer sent can still be read. */
  void discardBacklog();

  /**
   * Returns the next frame, or null.
   *
   * @param drives whether to make the fabric progress if there is none yet
   */
  @Nullable Frame read(boolean drives);

  /** Returns how many frames it has been given. */
  long sent();

  /** Returns how many frames have been read. */
  long received();

  /** Returns why frames can no longer be sent, or null. */
  @Nullable String failure();
}
