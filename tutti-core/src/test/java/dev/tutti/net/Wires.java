package dev.tutti.net;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;

/** Blocking use of a wire, until the test's time limit interrupts it. */
public final class Wires {
  private Wires() {}

  public static void send(Wire wire, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining() || !wire.flush()) {
      if (wire.write(bytes) == 0) {
        pause();
      }
    }
  }

  public static ByteBuffer receive(Wire wire, ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      int read = wire.read(bytes);
      if (read < 0) {
        throw new EOFException();
      } else if (read == 0) {
        pause();
      }
    }
    return bytes.flip();
  }

  private static void pause() throws InterruptedIOException {
    LockSupport.parkNanos(50_000);
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
  }
}
