package dev.tutti.transport.remote;

import dev.tutti.transport.Frame;

/**
 * What carries the frames of a {@link Link}'s channels: its own streams, or a fabric. Control
 * frames take the streams either way. The link's lock guards it, and no method waits.
 */
sealed interface Carrier permits StreamCarrier, FabricCarrier {
  /** Returns whether it takes frames yet. If not, it has set about that. */
  boolean takesFrames();

  /** Takes a frame, and returns whether nothing is left waiting. */
  boolean send(Frame frame);

  /** Delivers the frames of one read, for a group's driver. */
  void drive();

  /**
   * Does the sentinel's work other than reading the streams, and returns whether a channel may have
   * cause to wake.
   */
  boolean serve();

  /** Gets on with what it sends outside the streams, and returns whether that got anywhere. */
  boolean flush();

  boolean isFlushed();

  void discardBacklog();

  /** Returns how many frames it has sent that a control frame could overtake. */
  long overtakable();

  /** Keeps a stream's frame if that has to wait for others, and returns whether it did. */
  boolean holdsBack(Frame frame);

  /** Delivers what has come outside the streams, and what was held back for it. */
  void catchUp();

  /** Sends what it takes for {@link #isConfirmed} to show that frames reach the peer. */
  void probe();

  /** Notes how many of the {@link #overtakable} frames the peer has read. */
  void confirm(long frames);

  /** Returns whether what it has sent would outlive this process. */
  boolean isConfirmed();
}
