package dev.tutti.transport;

/** One rank's channels to the members of a group, itself included. */
public interface Links {
  /** Returns a channel. It is made on first use, and the same one is returned after that. */
  Channel channel(Lane lane, int peer);

  /** Returns the longest message, which is the same for all members and at least 1 KiB. */
  int slotBytes(Lane lane);

  /** Returns what wakes this rank when a channel gains a message or room. */
  Doorbell doorbell();
}
