package dev.tutti.net;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/**
 * A non-blocking stream of bytes, plain or encrypted, for one thread at a time. Any thread may
 * close it.
 *
 * <p>An encrypted wire buffers in both directions, which a selector cannot see. So wait for input
 * only after a read has returned 0, even on a new wire, and flush before waiting or closing.
 */
public interface Wire extends Closeable {
  /** Returns the number of bytes read: 0 if there are none yet, and -1 at the end. */
  int read(ByteBuffer target) throws IOException;

  /** Returns the number of bytes taken, some of which may have to be flushed. */
  int write(ByteBuffer source) throws IOException;

  /** Sends what it can of the bytes taken, and returns whether none are left. */
  boolean flush() throws IOException;

  /** Returns the non-blocking socket underneath, for selectors. */
  SocketChannel socket();

  @Override
  default void close() throws IOException {
    socket().close();
  }

  /** Closes a wire whose fate no longer matters. */
  default void drop() {
    try {
      close();
    } catch (IOException _) {
      // The descriptor is released all the same.
    }
  }
}
