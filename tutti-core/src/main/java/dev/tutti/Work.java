package dev.tutti;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A call under way. It advances in the background, and its spans belong to it until it is done. Any
 * thread may use this handle.
 */
public interface Work {
  /**
   * Returns whether the call has finished, without waiting for other ranks. A call that failed is
   * done too: {@link #await()} then throws.
   */
  boolean isDone();

  /**
   * Waits for the call to finish.
   *
   * @throws TuttiException if it failed
   */
  void await();

  /**
   * Waits at most {@code limit}, and returns whether the call finished. If not, it goes on.
   *
   * @throws TuttiException if it failed
   */
  boolean await(Duration limit);

  /**
   * Returns a future that completes when the call does. Its callbacks may block and may call Tutti.
   * Cancelling it does not stop the call.
   */
  CompletableFuture<Void> toFuture();
}
