package dev.tutti;

/** A call that was checked once, and can be started often on the same spans. */
public interface PreparedCall<W extends Work> extends AutoCloseable {
  /**
   * Starts the call on what its spans now hold.
   *
   * @throws IllegalStateException if the last start is not done, or this call is closed
   */
  W start();

  /** Waits for the last start, if it is still under way, and refuses further ones. */
  @Override
  void close();
}
