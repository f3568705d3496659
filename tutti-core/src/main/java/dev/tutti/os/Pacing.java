package dev.tutti.os;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;

/**
 * Where the system's congestion control is BBR, it spaces out a connection's packets even on
 * loopback, which has no queue to spare. That doubled the time of a 64 KiB exchange.
 */
public final class Pacing {
  private static final int IPPROTO_TCP = 6;
  private static final int TCP_CONGESTION = 13;

  /** It does not pace, every kernel has it, and any user may choose it. */
  private static final String RENO = "reno";

  private static final int ADDRESS_BYTES = 128;
  private static final ValueLayout.OfChar PORT =
      ValueLayout.JAVA_CHAR.withOrder(ByteOrder.BIG_ENDIAN);
  private static final int PORT_AT = 2;

  private Pacing() {}

  /** Stops the pacing of a loopback connection, if it can. It needs {@link Linux#available}. */
  public static void turnOff(SocketChannel connection) throws IOException {
    int local = ((InetSocketAddress) connection.getLocalAddress()).getPort();
    int remote = ((InetSocketAddress) connection.getRemoteAddress()).getPort();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment scratch = arena.allocate(ADDRESS_BYTES + Integer.BYTES, Long.BYTES);
      // Java does not tell a socket's descriptor, so it is found by its two ports.
      for (String name : Host.descriptors()) {
        long descriptor = Long.parseLong(name);
        if (port(Syscall.GETPEERNAME, descriptor, scratch) == remote
            && port(Syscall.GETSOCKNAME, descriptor, scratch) == local) {
          scratch.setString(0, RENO);
          Syscall.SETSOCKOPT.call(
              scratch,
              descriptor,
              IPPROTO_TCP,
              TCP_CONGESTION,
              scratch.address(),
              RENO.length(),
              0);
        }
      }
    }
  }

  private static int port(Syscall getName, long descriptor, MemorySegment scratch) {
    scratch.set(JAVA_INT, ADDRESS_BYTES, ADDRESS_BYTES);
    long result =
        getName.call(
            scratch, descriptor, scratch.address(), scratch.address() + ADDRESS_BYTES, 0, 0, 0);
    return result < 0 ? -1 : scratch.get(PORT, PORT_AT);
  }
}
