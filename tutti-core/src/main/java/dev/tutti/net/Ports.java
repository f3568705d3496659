package dev.tutti.net;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The ports that a process may listen on. Port 0 leaves the choice to the system. */
record Ports(int first, int last) {
  private static final int MAX_PORT = 65535;

  /** The kernel cuts it down to its own limit. */
  private static final int BACKLOG = 65535;

  /** A port that the system finds free in one family may be taken in the other. */
  private static final int TRIES_OF_ANY_PORT = 16;

  static Ports parse(String text) {
    if (text.equals("0")) {
      return new Ports(0, 0);
    }
    if (text.matches("\\d{1,5}( *- *\\d{1,5})?")) {
      String[] ends = text.split(" *- *", -1);
      Ports ports = new Ports(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]));
      if (0 < ports.first && ports.first <= ports.last && ports.last <= MAX_PORT) {
        return ports;
      }
    }
    throw new IllegalArgumentException(
        "it must be a port or a range of them from 1 to 65535, such as 40000-40099");
  }

  /** Binds one port for both families, on the loopback interface or on all. */
  List<ServerSocketChannel> bind(boolean loopbackOnly) throws IOException {
    return bind(loopbackOnly ? loopbacks() : List.of(new InetSocketAddress(0).getAddress()));
  }

  /** Binds one port at all these addresses. */
  List<ServerSocketChannel> bind(List<InetAddress> hosts) throws IOException {
    int count = last - first + 1;
    int start = ThreadLocalRandom.current().nextInt(count); // Keeps a host's ranks from colliding.
    for (int tries = 1; ; tries++) {
      try {
        return bind(hosts, first + (start + tries) % count);
      } catch (BindException e) {
        if (tries == (first == 0 ? TRIES_OF_ANY_PORT : count)) {
          throw first == 0
              ? e
              : new BindException(
                  "No port from %d to %d is free (%s). TUTTI_PORTS needs one for each rank and store on this host."
                      .formatted(first, last, e.getMessage()));
        }
      }
    }
  }

  static List<ServerSocketChannel> bind(List<InetAddress> hosts, int port) throws IOException {
    List<ServerSocketChannel> sockets = new ArrayList<>();
    try {
      for (InetAddress host : hosts) {
        sockets.add(ServerSocketChannel.open());
        int common = sockets.size() == 1 ? port : sockets.getFirst().socket().getLocalPort();
        sockets.getLast().bind(new InetSocketAddress(host, common), BACKLOG);
      }
      return sockets;
    } catch (IOException e) {
      close(sockets);
      throw e;
    } catch (UnsupportedAddressTypeException _) {
      close(sockets);
      throw new BindException("this JVM has no IPv6");
    }
  }

  static void close(List<ServerSocketChannel> sockets) {
    for (ServerSocketChannel socket : sockets) {
      try {
        socket.close();
      } catch (IOException _) {
        // The descriptor is released all the same.
      }
    }
  }

  private static List<InetAddress> loopbacks() throws IOException {
    List<InetAddress> present = new ArrayList<>();
    for (String literal : List.of("127.0.0.1", "::1")) {
      InetAddress address = InetAddress.ofLiteral(literal);
      if (NetworkInterface.getByInetAddress(address) != null) {
        present.add(address);
      }
    }
    if (present.isEmpty()) {
      throw new IOException("This host has no loopback address. Bring its loopback interface up.");
    }
    return present;
  }
}
