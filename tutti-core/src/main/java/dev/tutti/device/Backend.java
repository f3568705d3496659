package dev.tutti.device;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;

/**
 * A library that runs one group's collectives on the devices themselves. One thread at a time calls
 * it, and only {@link #abort} and {@link #close} wait.
 */
public interface Backend {
  /** The size of an {@link #invite}. */
  int INVITATION_BYTES = 128;

  /** Returns what traces call it, in place of an algorithm. */
  String name();

  /** Returns a positive number that is the same on ranks that can work together. */
  int version();

  /** Returns what the members need to find each other. One of them asks. */
  byte[] invite();

  /** Starts joining the group, which is done once it {@link #isIdle}. */
  void join(byte[] invitation, int rank, int ranks);

  boolean supports(Collective collective, DataType type, ReduceOp op);

  /** Starts queueing a call on its stream, which is done once it {@link #isIdle}. */
  void launch(Order order);

  /**
   * Returns whether the last {@link #join} or {@link #launch} is done.
   *
   * @throws IllegalStateException if that failed, or a call on the device has
   */
  boolean isIdle();

  /** Stops its calls on the device, and frees everything. */
  void abort();

  /** Frees everything, once its calls are done. */
  void close();
}
