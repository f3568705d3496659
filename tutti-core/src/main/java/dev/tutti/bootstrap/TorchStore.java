package dev.tutti.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.store.Patience;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/**
 * A client of PyTorch's TCPStore. A request is an opcode and its arguments; integers are
 * little-endian, and strings have their length in 8 bytes in front.
 */
final class TorchStore implements Closeable {
  private static final byte[] VALIDATE = {0, (byte) 0xCE, (byte) 0xF7, (byte) 0x85, 0x3C};
  private static final int SET = 1;
  private static final int CHECK = 5;
  private static final int MULTI_GET = 10;
  private static final int ALL_PRESENT = 0;
  private static final int MAX_VALUE_BYTES = 8 << 20;

  /** A wait that has run out still has to ask who is missing. */
  private static final int MIN_REPLY_MILLIS = 1_000;

  private final Socket socket;
  private final DataInputStream in;
  private final String prefix;

  /** The server hangs up on a request that arrives field by field. */
  private final ByteArrayOutputStream request = new ByteArrayOutputStream();

  TorchStore(Socket socket, String prefix) throws IOException {
    this.socket = socket;
    this.prefix = prefix;
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    request.writeBytes(VALIDATE);
  }

  InetAddress localAddress() {
    return socket.getLocalAddress();
  }

  /** Has no reply: the value is known to be stored once a later request is answered. */
  void set(String key, byte[] value) throws IOException {
    request.write(SET);
    addKey(key);
    addString(value);
    send();
  }

  boolean hasAll(List<String> keys, Patience patience) throws IOException {
    ask(CHECK, keys, patience);
    return in.readUnsignedByte() == ALL_PRESENT;
  }

  /** Gets keys that are known to be present. */
  List<byte[]> getAll(List<String> keys, Patience patience) throws IOException {
    ask(MULTI_GET, keys, patience);
    List<byte[]> values = new ArrayList<>();
    while (values.size() < keys.size()) {
      long length = Long.reverseBytes(in.readLong());
      if (length < 0 || length > MAX_VALUE_BYTES) {
        throw new IOException(
            socket.getRemoteSocketAddress() + " is no TCPStore: it announced " + length + " bytes");
      }
      byte[] value = new byte[(int) length];
      in.readFully(value);
      values.add(value);
    }
    return values;
  }

  private void ask(int opcode, List<String> keys, Patience patience) throws IOException {
    request.write(opcode);
    addLength(keys.size());
    keys.forEach(this::addKey);
    send();
    long millis = NANOSECONDS.toMillis(patience.remainingNanos());
    socket.setSoTimeout(Math.clamp(millis, MIN_REPLY_MILLIS, Integer.MAX_VALUE));
  }

  private void addKey(String key) {
    addString((prefix + key).getBytes(UTF_8));
  }

  private void addString(byte[] bytes) {
    addLength(bytes.length);
    request.writeBytes(bytes);
  }

  private void addLength(long length) {
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      request.write((int) (length >>> shift));
    }
  }

  private void send() throws IOException {
    request.writeTo(socket.getOutputStream());
    request.reset();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
