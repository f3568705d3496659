package dev.tutti.net;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/**
 * TLS over another wire. Between calls, each buffer's content lies from its position to its limit.
 *
 * <p>It ends as its socket does, with no closing alert: the protocols above frame their messages
 * and say their own goodbyes, so they notice a truncation.
 */
final class TlsWire implements Wire {
  private static final String EXPORTER_LABEL = "EXPERIMENTAL-tutti-handshake";
  private static final int EXPORTER_BYTES = 32;

  /** A busy wire's buffers grow to this many records, which then share one system call. */
  private static final int BATCH_RECORDS = 8;

  private final Wire plain;
  private final SSLEngine engine;
  private final int recordBytes;
  private final ByteBuffer decrypted;
  private ByteBuffer received;
  private ByteBuffer unsent;
  private boolean ended;

  TlsWire(Wire plain, SSLEngine engine) throws SSLException {
    this.plain = plain;
    this.engine = engine;
    recordBytes = engine.getSession().getPacketBufferSize();
    decrypted = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize()).flip();
    received = ByteBuffer.allocate(recordBytes).flip();
    unsent = ByteBuffer.allocate(recordBytes).flip();
    engine.beginHandshake();
  }

  /** Takes the TLS handshake as far as it can go, and returns whether it is over. */
  boolean negotiate() throws IOException {
    while (true) {
      try {
        if (!serveEngine()) {
          return false;
        } else if (engine.getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING) {
          return true;
        } else if (!refill()) {
          break;
        }
      } catch (SSLException e) {
        try {
          serveEngine(); // The alert tells the peer why.
        } catch (IOException unsent) {
          e.addSuppressed(unsent);
        }
        throw e;
      }
    }
    if (ended) {
      throw new EOFException("it hung up during the TLS handshake");
    }
    return false;
  }

  /** Returns bytes that only the two ends of this TLS session know (RFC 8446, section 7.5). */
  byte[] binding() throws SSLException {
    return ((ExtendedSSLSession) engine.getSession())
        .exportKeyingMaterialData(EXPORTER_LABEL, null, EXPORTER_BYTES);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    int start = target.position();
    while (target.hasRemaining()) {
      if (decrypted.hasRemaining()) {
        int bytes = Math.min(decrypted.remaining(), target.remaining());
        target.put(decrypted.array(), decrypted.position(), bytes);
        decrypted.position(decrypted.position() + bytes);
      } else if (!(target.remaining() >= decrypted.capacity() ? unwrap(target) : refill())) {
        break;
      } else if (engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
        serveEngine(); // The peer has asked for new keys.
      }
    }
    int bytes = target.position() - start;
    return bytes == 0 && ended && !decrypted.hasRemaining() ? -1 : bytes;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    int start = source.position();
    if (source.remaining() > recordBytes) {
      unsent = widened(unsent);
    }
    while (flush() && source.hasRemaining()) {
      if (wrap(source) == SSLEngineResult.Status.CLOSED) {
        throw new SSLException("the TLS session is closed");
      }
    }
    return source.position() - start;
  }

  @Override
  public boolean flush() throws IOException {
    if (unsent.hasRemaining()) {
      plain.write(unsent);
    }
    return !unsent.hasRemaining();
  }

  @Override
  public SocketChannel socket() {
    return plain.socket();
  }

  /** Runs the engine's tasks and sends its own records. Returns false if the socket is full. */
  private boolean serveEngine() throws IOException {
    while (flush()) {
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> wrap(ByteBuffer.allocate(0));
        default -> {
          return true;
        }
      }
    }
    return false;
  }

  /** Fills the buffer of unsent records, which must be empty. */
  private SSLEngineResult.Status wrap(ByteBuffer source) throws SSLException {
    unsent.clear();
    try {
      SSLEngineResult.Status status;
      do {
        status = engine.wrap(source, unsent).getStatus();
      } while (status == SSLEngineResult.Status.OK
          && source.hasRemaining()
          && unsent.remaining() >= recordBytes);
      return status;
    } finally {
      unsent.flip();
    }
  }

  private boolean refill() throws IOException {
    decrypted.compact();
    try {
      return unwrap(decrypted);
    } finally {
      decrypted.flip();
    }
  }

  /** Decrypts a record, and returns false if no whole one has arrived. */
  private boolean unwrap(ByteBuffer target) throws IOException {
    while (!ended && (received.hasRemaining() || receive())) {
      switch (engine.unwrap(received, target).getStatus()) {
        case OK -> {
          return true;
        }
        case BUFFER_UNDERFLOW -> {
          if (received.remaining() >= recordBytes) {
            throw new SSLException("a TLS record is too long");
          } else if (!receive()) {
            return false;
          }
        }
        case BUFFER_OVERFLOW -> throw new SSLException("a TLS record holds too much");
        case CLOSED -> ended = true;
      }
    }
    return false;
  }

  private boolean receive() throws IOException {
    if (received.limit() == received.capacity()) {
      received = widened(received);
    }
    received.compact();
    try {
      int bytes = plain.read(received);
      ended = bytes < 0;
      return bytes > 0;
    } finally {
      received.flip();
    }
  }

  private ByteBuffer widened(ByteBuffer buffer) {
    return buffer.capacity() > recordBytes
        ? buffer
        : ByteBuffer.allocate(BATCH_RECORDS * recordBytes).put(buffer).flip();
  }
}
