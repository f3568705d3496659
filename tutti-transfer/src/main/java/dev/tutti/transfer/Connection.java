package dev.tutti.transfer;

import dev.tutti.net.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Frames over a wire. Short payloads share system calls, and long ones are not copied. */
final class Connection {
  private static final int STAGE_BYTES = 128 << 10;
  private static final int LONG_PAYLOAD_BYTES = 32 << 10;
  private static final int MAX_CONTROL_BYTES = 1 << 20;

  /** Bounds the time for which one peer has the agent's lock. */
  private static final int READS_IN_A_TURN = 16;

  /** One end of a connection. */
  interface Party {
    /** Returns the registered memory for a frame's payload, or null if it is a control message. */
    @Nullable ByteBuffer destination(Frame frame) throws IOException;

    /** Takes a whole frame. The message is its payload, unless that had a destination. */
    void onFrame(Frame frame, byte[] message) throws IOException;

    /** The connection has broken, and touches no memory any more. */
    void onEnd(String reason);

    /** Looks at its deadlines, and returns whether it wants further ticks. */
    boolean tick(long nowNanos);
  }

  private final Service service;
  private final Wire wire;
  private final Party party;
  private final SelectionKey key;
  private final ByteBuffer input = ByteBuffer.allocateDirect(STAGE_BYTES).flip();
  private final ByteBuffer output = ByteBuffer.allocateDirect(STAGE_BYTES).flip();
  private final Deque<ByteBuffer> unsent = new ArrayDeque<>();
  private @Nullable Frame arriving;
  private byte[] message = {};
  private ByteBuffer payload = ByteBuffer.wrap(message);
  private @Nullable IOException writeFailure;
  private boolean receiving;
  private boolean closed;

  Connection(Service service, Wire wire, Party party) throws IOException {
    this.service = service;
    this.wire = wire;
    this.party = party;
    key = service.watch(wire, this, party);
  }

  /** Queues a frame. The payload is in use until it has been answered, or the connection ends. */
  void send(Frame frame, @Nullable ByteBuffer data) {
    if (!closed) {
      unsent.add(frame.encode(data == null ? 0 : data.remaining()));
      if (data != null) {
        unsent.add(data);
      }
    }
  }

  /** Sends what it can. It never calls the party, so that this may call it at any point. */
  void flush() {
    if (closed || receiving || writeFailure != null) {
      return;
    }
    try {
      int interest = SelectionKey.OP_READ | (write() ? 0 : SelectionKey.OP_WRITE);
      if (key.interestOps() != interest) {
        key.interestOps(interest);
        service.wake();
      }
    } catch (IOException | InternalError e) { // The second is a fault in a mapped file.
      writeFailure = new IOException(e.getMessage(), e);
      service.revisit(this);
    }
  }

  private boolean write() throws IOException {
    while (output.hasRemaining() || !unsent.isEmpty()) {
      if (!output.hasRemaining()) {
        stageShortBuffers();
      }
      boolean staged = output.hasRemaining() || unsent.isEmpty();
      ByteBuffer next = staged ? output : unsent.getFirst();
      wire.write(next);
      if (next.hasRemaining()) {
        return false;
      } else if (!staged) {
        unsent.removeFirst();
      }
    }
    return wire.flush();
  }

  private void stageShortBuffers() {
    output.clear();
    while (!unsent.isEmpty()
        && unsent.getFirst().remaining() < Math.min(LONG_PAYLOAD_BYTES, output.remaining())) {
      output.put(unsent.removeFirst());
    }
    output.flip();
  }

  /** Handles what has arrived, and sends what that gives rise to. */
  void serve() {
    if (closed) {
      return;
    }
    receiving = true;
    try {
      receive();
      if (writeFailure != null) {
        throw writeFailure;
      }
    } catch (IOException | RuntimeException | InternalError e) {
      close();
      party.onEnd(e instanceof IOException ? String.valueOf(e.getMessage()) : e.toString());
    } finally {
      receiving = false;
    }
    flush();
  }

  private void receive() throws IOException {
    for (int reads = 0; reads < READS_IN_A_TURN; reads++) {
      int count = closed ? 0 : read();
      if (count < 0) {
        throw new EOFException("it has closed or died");
      } else if (count == 0) {
        return;
      }
      parse();
    }
    service.revisit(this); // A selector cannot see what TLS has buffered.
  }

  private int read() throws IOException {
    if (arriving != null && payload.remaining() >= LONG_PAYLOAD_BYTES) {
      return wire.read(payload);
    }
    try {
      return wire.read(input.compact());
    } finally {
      input.flip();
    }
  }

  private void parse() throws IOException {
    while (!closed && (arriving != null || input.remaining() >= Frame.BYTES)) {
      Frame frame = arriving == null ? begin(Frame.read(input)) : arriving;
      int count = Math.min(input.remaining(), payload.remaining());
      payload.put(input.slice(input.position(), count));
      input.position(input.position() + count);
      if (payload.hasRemaining()) {
        return;
      }
      arriving = null;
      party.onFrame(frame, message);
    }
  }

  private Frame begin(Frame frame) throws IOException {
    ByteBuffer destination = party.destination(frame);
    if (destination == null && frame.payloadBytes() > MAX_CONTROL_BYTES) {
      throw new ProtocolException("it sent too long a message");
    }
    message = new byte[destination == null ? frame.payloadBytes() : 0];
    payload = destination == null ? ByteBuffer.wrap(message) : destination;
    arriving = frame;
    return frame;
  }

  /** Sends a frame if the socket has room for it, and closes. */
  void sendLast(Frame frame) {
    send(frame, null);
    receiving = false;
    flush();
    close();
  }

  void close() {
    closed = true;
    unsent.clear();
    wire.drop();
    service.wake(); // The socket closes only when the selector lets go of it.
  }
}
