package dev.tutti.net;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A port that hands on the connections that pass the handshake, and drops all others. One daemon
 * thread runs all handshakes side by side.
 */
public final class Listener implements Closeable {
  /**
   * @param handshakes how many may be under way; further clients wait in the kernel's backlog
   * @param nanos how long one may take
   * @param crowdedNanos how long one may take while all places are taken
   */
  record Limits(int handshakes, long nanos, long crowdedNanos) {
    static final Limits USUAL = new Limits(1024, 60_000_000_000L, 5_000_000_000L);
  }

  private static final long TICK_MILLIS = 100;

  private static final class Visitor {
    final Handshake handshake;
    final SelectionKey key;
    final long arrivalNanos = System.nanoTime();

    Visitor(Handshake handshake, SelectionKey key) {
      this.handshake = handshake;
      this.key = key;
    }
  }

  private final List<ServerSocketChannel> sockets;
  private final List<SelectionKey> doors = new ArrayList<>();
  private final int port;
  private final Limits limits;
  private final Function<Wire, Handshake> greeter;
  private final BiConsumer<Greeting, Wire> accepted;
  private final Selector selector;
  private final ServiceThread thread;
  private final SequencedSet<Visitor> visitors = new LinkedHashSet<>();
  private final List<Handshake> proven = new ArrayList<>();
  private boolean outOfDescriptors;
  private volatile @Nullable String lastRefusal;

  /** Takes over sockets that are bound to one port. */
  Listener(
      List<ServerSocketChannel> sockets,
      Limits limits,
      Function<Wire, Handshake> greeter,
      BiConsumer<Greeting, Wire> accepted)
      throws IOException {
    this.sockets = sockets;
    this.limits = limits;
    this.greeter = greeter;
    this.accepted = accepted;
    port = sockets.getFirst().socket().getLocalPort();
    try {
      selector = Selector.open();
      for (ServerSocketChannel socket : sockets) {
        doors.add(socket.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT));
      }
    } catch (IOException e) {
      Ports.close(sockets);
      throw e;
    }
    thread = new ServiceThread("tutti-listener-" + port, selector);
    thread.start(this::serve, this::release);
  }

  public int port() {
    return port;
  }

  /** Says which client was last turned away for its secret or its settings, and why. */
  public Optional<String> lastRefusal() {
    return Optional.ofNullable(lastRefusal);
  }

  /** Frees the port and ends the thread. The wires that were handed on stay open. */
  @Override
  public void close() {
    thread.stop();
  }

  private void serve() throws IOException {
    boolean open = visitors.size() < limits.handshakes() && !outOfDescriptors;
    for (SelectionKey door : doors) {
      door.interestOps(open ? SelectionKey.OP_ACCEPT : 0);
    }
    outOfDescriptors = false;
    selector.select(this::onReady, open && visitors.isEmpty() ? 0 : TICK_MILLIS);
    if (!proven.isEmpty()) {
      selector.selectNow(_ -> {}); // Only this deregisters the cancelled keys.
      while (!proven.isEmpty()) {
        handOn(proven.removeFirst());
      }
    }
    long now = System.nanoTime();
    while (!visitors.isEmpty() && now - visitors.getFirst().arrivalNanos > patienceNanos()) {
      visitors.removeFirst().handshake.wire().drop();
    }
  }

  private long patienceNanos() {
    return visitors.size() < limits.handshakes() && !outOfDescriptors
        ? limits.nanos()
        : limits.crowdedNanos();
  }

  private void onReady(SelectionKey key) {
    if (key.attachment() instanceof Visitor visitor) {
      advance(visitor);
      return;
    }
    try {
      SocketChannel socket = ((ServerSocketChannel) key.channel()).accept();
      if (socket != null) {
        admit(new PlainWire(socket));
      }
    } catch (IOException _) {
      outOfDescriptors = true;
    }
  }

  private void admit(PlainWire wire) {
    try {
      wire.configure();
      SelectionKey key = wire.socket().register(selector, 0);
      Visitor visitor = new Visitor(greeter.apply(wire), key);
      key.attach(visitor);
      visitors.add(visitor);
      advance(visitor);
    } catch (IOException _) {
      wire.drop();
    }
  }

  private void advance(Visitor visitor) {
    Handshake handshake = visitor.handshake;
    try {
      if (!handshake.advance()) {
        visitor.key.interestOps(handshake.interest());
        return;
      }
      visitor.key.cancel();
      proven.add(handshake);
    } catch (AuthenticationException e) {
      InetAddress client = handshake.wire().socket().socket().getInetAddress();
      lastRefusal =
          "A process at %s was turned away: %s.".formatted(client.getHostAddress(), e.getMessage());
      handshake.wire().drop();
    } catch (IOException | RuntimeException _) { // JSSE's tasks throw unchecked ones at junk.
      handshake.wire().drop();
    }
    visitors.remove(visitor);
  }

  private void handOn(Handshake handshake) {
    try {
      accepted.accept(handshake.peer(), handshake.wire());
    } catch (RuntimeException e) {
      handshake.wire().drop();
      Thread current = Thread.currentThread();
      current.getUncaughtExceptionHandler().uncaughtException(current, e);
    }
  }

  private void release() {
    Ports.close(sockets);
    visitors.forEach(visitor -> visitor.handshake.wire().drop());
    proven.forEach(handshake -> handshake.wire().drop());
  }
}
