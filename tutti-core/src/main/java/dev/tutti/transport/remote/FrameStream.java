package dev.tutti.transport.remote;

import dev.tutti.net.Wire;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Frames over one connection. It queues what it is given until there is a connection with room. */
final class FrameStream {
  /** Short frames come several to a read. The rest of a longer one is read straight into place. */
  private static final int READ_AHEAD_BYTES = 8 << 10;

  private final FramePool pool;
  private final Queue<Frame> backlog = new ArrayDeque<>();
  private final ByteBuffer readAhead;
  private @Nullable Wire wire;
  private @Nullable Frame partial;
  private boolean wireHoldsBytes;

  FrameStream(FramePool pool) {
    this.pool = pool;
    readAhead = pool.take(READ_AHEAD_BYTES).buffer.limit(0);
  }

  void attach(Wire connected) {
    wire = connected;
  }

  @Nullable Wire wire() {
    return wire;
  }

  void add(Frame frame) {
    backlog.add(frame);
  }

  boolean isFlushed() {
    return backlog.isEmpty() && !wireHoldsBytes;
  }

  /** Writes what the connection will take, and returns whether that was anything. */
  boolean flush() throws IOException {
    if (wire == null || isFlushed()) {
      return false;
    }
    long written = 0;
    for (Frame frame = backlog.peek(); frame != null; frame = backlog.peek()) {
      written += wire.write(frame.buffer);
      if (frame.buffer.hasRemaining()) {
        break;
      }
      pool.give(backlog.remove());
    }
    wireHoldsBytes = !wire.flush();
    return written > 0;
  }

  /**
   * Returns whether {@link #read} has a frame's start that needs no further bytes from the peer.
   */
  boolean hasReadAhead() {
    return readAhead.remaining() >= Frame.HEADER_BYTES;
  }

  /**
   * Returns the next frame, or null if it has not all come.
   *
   * @throws EOFException if the peer has closed the connection
   */
  @Nullable Frame read() throws IOException {
    if (wire == null) {
      return null;
    }
    Frame frame = partial;
    if (frame == null) {
      if (!hasReadAhead()) {
        fill(wire, readAhead.compact());
        readAhead.flip();
        if (!hasReadAhead()) {
          return null;
        }
      }
      frame = start(Frame.checkHeader(readAhead));
    }
    partial = frame;
    while (frame.buffer.hasRemaining()) {
      if (fill(wire, frame.buffer) == 0) {
        return null;
      }
    }
    partial = null;
    return frame;
  }

  private Frame start(int bytes) {
    Frame frame = pool.take(bytes).span(bytes);
    ByteBuffer target = frame.buffer;
    int present = Math.min(readAhead.remaining(), target.remaining());
    target
        .put(target.position(), readAhead, readAhead.position(), present)
        .position(target.position() + present);
    readAhead.position(readAhead.position() + present);
    return frame;
  }

  private static int fill(Wire from, ByteBuffer buffer) throws IOException {
    int read = from.read(buffer);
    if (read < 0) {
      throw new EOFException("the connection was closed");
    }
    return read;
  }

  /** Drops what is unsent. What the peer sent can still be read. */
  void discardBacklog() {
    backlog.forEach(pool::give);
    backlog.clear();
    wireHoldsBytes = false;
  }

  /** Tells the peer that no more will come. */
  void shutOutput() {
    try {
      if (wire != null) {
        wire.socket().shutdownOutput();
      }
    } catch (IOException alreadyBroken) {
      // Reading will find that out.
    }
  }

  void close() {
    discardBacklog();
    if (wire != null) {
      wire.drop();
      wire = null;
    }
  }
}
