package dev.tutti.bootstrap;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.config.Variables;
import dev.tutti.store.Patience;
import dev.tutti.store.ServerAddress;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Where a launcher listens. Unlike a URI's, the host's name may hold an underscore. */
record LauncherAddress(String host, int port) {
  /** Parses {@code HOST:PORT}, with or without {@code tcp://} in front. */
  static LauncherAddress parse(String text) {
    int colon = text.lastIndexOf(':');
    if (colon < 1) {
      throw new IllegalArgumentException("it must be HOST:PORT");
    }
    return new LauncherAddress(
        text.substring(0, colon).replaceFirst("^tcp://", ""), port(text.substring(colon + 1)));
  }

  static int port(String text) {
    int port = Variables.wholeNumber(text);
    if (port == 0 || port > 65_535) {
      throw new IllegalArgumentException("a port must be from 1 to 65535");
    }
    return port;
  }

  /** Returns a socket whose reads answer an interrupt. */
  Socket connect(Patience patience) throws IOException {
    try {
      return new ServerAddress(host, port).reach(patience, LauncherAddress::connectToAny);
    } catch (SocketTimeoutException e) {
      throw new SocketTimeoutException("cannot reach " + this + ": " + e.getMessage());
    }
  }

  /** The addresses share the time, in case one swallows packets. */
  private static Socket connectToAny(List<InetSocketAddress> addresses, long nanos)
      throws IOException {
    int millis = Math.clamp(NANOSECONDS.toMillis(nanos) / addresses.size(), 1, Integer.MAX_VALUE);
    IOException last = new ConnectException("it has no address");
    for (InetSocketAddress address : addresses) {
      Socket socket = SocketChannel.open().socket();
      try {
        socket.setTcpNoDelay(true);
        socket.connect(address, millis);
        return socket;
      } catch (IOException e) {
        socket.close();
        last = e instanceof SocketTimeoutException ? e : new ConnectException(e.getMessage());
      }
    }
    throw last;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
