package dev.tutti.store;

import dev.tutti.net.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Arrays over a wire, each after its length, without blocking. A length of -1 stands for null. */
final class Frames {
  /** The most that one call moves, and that a peer can have allocated by a length alone. */
  private static final int SLICE_BYTES = 64 << 10;

  private final Wire wire;
  private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
  private final ByteBuffer header = ByteBuffer.allocate(Integer.BYTES);
  private ByteBuffer body = ByteBuffer.allocate(0);

  Frames(Wire wire) {
    this.wire = wire;
  }

  /** Queues a frame. A long one is not copied, as thousands of clients may want the same. */
  void send(byte @Nullable [] frame) {
    if (frame == null) {
      unsent.add(ByteBuffer.allocate(Integer.BYTES).putInt(-1).flip());
      return;
    }
    int copied = frame.length <= SLICE_BYTES ? frame.length : 0;
    ByteBuffer head = ByteBuffer.allocate(Integer.BYTES + copied).putInt(frame.length);
    unsent.add(head.put(frame, 0, copied).flip());
    for (int at = copied; at < frame.length; at += SLICE_BYTES) {
      unsent.add(ByteBuffer.wrap(frame, at, Math.min(SLICE_BYTES, frame.length - at)));
    }
  }

  /** Returns whether all frames have gone. */
  boolean flush() throws IOException {
    for (ByteBuffer next; (next = unsent.peek()) != null; unsent.remove()) {
      wire.write(next);
      if (next.hasRemaining()) {
        return false;
      }
    }
    return wire.flush();
  }

  /** Returns whether a whole frame is there to take. */
  boolean receive() throws IOException {
    if (!fill(header)) {
      return false;
    }
    int length = header.getInt(0);
    if (length < -1 || length > Request.MAX_ENCODED_BYTES) {
      throw new ProtocolException("a frame claims to have " + length + " bytes");
    }
    while (fill(body)) {
      if (body.position() >= length) {
        return true;
      } else if (body.position() == body.capacity()) {
        int grown = Math.min(length, Math.max(SLICE_BYTES, 2 * body.capacity()));
        body = ByteBuffer.allocate(grown).put(body.flip());
      }
      body.limit(Math.min(body.capacity(), body.position() + SLICE_BYTES));
    }
    return false;
  }

  byte @Nullable [] take() {
    byte[] frame = header.getInt(0) < 0 ? null : body.array();
    header.clear();
    body = ByteBuffer.allocate(0);
    return frame;
  }

  private boolean fill(ByteBuffer buffer) throws IOException {
    while (buffer.hasRemaining()) {
      int bytes = wire.read(buffer);
      if (bytes < 0) {
        throw new EOFException("the other end hung up");
      } else if (bytes == 0) {
        return false;
      }
    }
    return true;
  }
}
