package dev.tutti.bootstrap;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tutti.config.Variables;
import dev.tutti.store.Patience;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;

/** Where a launcher listens. Unlike a URI's, the host's name may hold an underscore. */
record LauncherAddress(String host, int port) {
  /** Gives a host's other addresses their turn, if one swallows packets. */
  private static final int MAX_ATTEMPT_MILLIS = 5_000;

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

  /**
   * Returns a socket whose reads answer an interrupt. The name is looked up again for each attempt,
   * since a pod's appears late.
   */
  Socket connect(Patience patience) throws IOException {
    while (true) {
      try {
        return connectToAny(InetAddress.getAllByName(host), patience);
      } catch (IOException e) {
        if (!patience.napForServer()) {
          throw new SocketTimeoutException("cannot reach " + this + ": " + e);
        }
      }
    }
  }

  private Socket connectToAny(InetAddress[] addresses, Patience patience) throws IOException {
    for (int each = 0; ; each++) {
      Socket socket = SocketChannel.open().socket();
      try {
        socket.setTcpNoDelay(true);
        socket.connect(
            new InetSocketAddress(addresses[each], port),
            Math.clamp(NANOSECONDS.toMillis(patience.remainingNanos()), 1, MAX_ATTEMPT_MILLIS));
        return socket;
      } catch (IOException e) {
        socket.close();
        if (each == addresses.length - 1) {
          throw e;
        }
      }
    }
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
