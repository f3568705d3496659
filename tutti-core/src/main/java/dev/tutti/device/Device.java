package dev.tutti.device;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.UUID;

/**
 * An accelerator. Its addresses and the host's are one space. Any thread may call it, and whatever
 * the driver refuses is an {@link IllegalStateException}.
 */
public interface Device {
  /** Returns its number in this process. */
  int index();

  /** Returns what every process calls it. */
  UUID identity();

  long allocate(long bytes);

  /** May wait for everything that is queued on the device. */
  void free(long address);

  /** Locks whole pages of host memory, so that copies to and from them run in the background. */
  void pin(MemorySegment pages);

  void unpin(MemorySegment pages);

  /** Returns a queue of work that waits for no other. */
  long openStream();

  void closeStream(long stream);

  /** Waits for what is queued on a stream. */
  void synchronize(long stream);

  /** Queues a copy, in which either side may be pinned host memory. */
  void copy(long from, long to, long bytes, long stream);

  /** Queues the zeroing of its memory. */
  void zero(long address, long bytes, long stream);

  long openEvent();

  void closeEvent(long event);

  /** Moves an event to the end of what is now queued on a stream. */
  void record(long event, long stream);

  /** Returns whether the stream has passed an event, without waiting. */
  boolean hasPassed(long event);

  /**
   * Returns the maker's collectives, for one group.
   *
   * @throws IOException with the reason, if they cannot be had
   */
  Backend backend(Variables variables) throws IOException;
}
