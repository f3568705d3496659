package dev.tutti.transport;

/** One rank's channels to the members of a group, itself included. */
public interface Links {
  /** Returns a channel. It is made on first use, and the same one is returned after that. */
  Channel channel(Lane lane, int peer);

  /** Returns the longest message, which is the same for all members and at least 1 KiB. */
  int slotBytes(Lane lane);

  /** Returns the size of the longest message to one peer in {@link Lane#MESSAGES}. */
  default int messageBytes(int peer) {
    return slotBytes(Lane.MESSAGES);
  }

  /** Returns what wakes this rank when a channel gains a message or room. */
  Doorbell doorbell();

  /** Sends on what was committed but had to wait, and returns whether that got anywhere. */
  boolean flush();

  /** Returns a peer that would lose a committed message if this process ended now, or -1. */
  int unflushedPeer();

  /** Leaves what is unflushed to the transport, since no driver may come for a while. */
  void handOver();

  /** Says that the driver now relies on its doorbell, or no longer does. */
  void setAsleep(boolean asleep);
}
