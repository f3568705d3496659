package dev.tutti.store;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A way to a store's table. Threads may share it. */
public interface Backend extends Closeable {
  /**
   * Returns the answer that {@link Request.Verb} describes, which the caller must not change. It is
   * null if the request waits for a key that does not come in time.
   */
  byte @Nullable [] execute(Request request, long timeoutNanos) throws IOException;

  static IOException closed() {
    return new IOException("the store is closed");
  }
}
