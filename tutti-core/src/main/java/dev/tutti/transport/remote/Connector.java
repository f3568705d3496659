package dev.tutti.transport.remote;

import dev.tutti.net.Greeting;
import dev.tutti.net.Listener;
import dev.tutti.net.Wire;
import dev.tutti.os.Pacing;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;

/**
 * Makes links' connections, in the background. Either rank may dial. When both do, the lower rank's
 * connection is kept: whoever accepts a connection answers with one byte, to keep it or to drop it.
 * If the lower rank's never comes, as behind a one-way firewall, the higher one dials again and
 * insists.
 */
final class Connector {
  private static final byte KEEP = 1;
  private static final byte DROP = 0;
  private static final Duration MAX_ATTEMPT = Duration.ofSeconds(30);
  private static final long VERDICT_POLL_NANOS = 100_000;

  private static final long INSIST_AFTER_NANOS = 2_000_000_000;

  /** In a greeting, in place of the first stream's number. */
  private static final int INSISTING = -1;

  private final Identity identity;
  private final int ranks;
  private final int streams;
  private final IntFunction<Link> links;
  private final Listener listener;
  private final Map<Integer, Thread> dialers = new ConcurrentHashMap<>();
  private final Set<Integer> insistingOn = ConcurrentHashMap.newKeySet();
  private volatile IntFunction<List<InetSocketAddress>> addresses = _ -> List.of();
  private volatile boolean leaving;
  private volatile boolean closed;

  Connector(Identity identity, int ranks, int streams, IntFunction<Link> links) throws IOException {
    this.identity = identity;
    this.ranks = ranks;
    this.streams = streams;
    this.links = links;
    listener =
        identity
            .network()
            .listen(
                identity.secret(),
                identity.job(),
                identity.rank(),
                identity.loopbackOnly(),
                this::accept);
  }

  int port() {
    return listener.port();
  }

  void locate(IntFunction<List<InetSocketAddress>> known) {
    addresses = known;
  }

  /** The caller holds the link's lock. */
  void connect(Link link) {
    Thread dialer =
        Thread.ofPlatform()
            .daemon()
            .inheritInheritableThreadLocals(false)
            .name("tutti-dial-" + link.peer)
            .unstarted(() -> dialAll(link));
    dialers.put(link.peer, dialer);
    dialer.start();
  }

  private void dialAll(Link link) {
    boolean ours = false;
    try {
      ours = dial(link, 0) || (mustInsist(link) && dial(link, INSISTING));
      for (int stream = 1; ours && stream < streams && dial(link, stream); stream++) {}
    } catch (IOException e) {
      synchronized (link) {
        // Where only one direction gets through, the peer's own dialling is as good.
        if (ours || !link.isConnected()) {
          link.end(RemoteGroup.Loss.Kind.SILENCE, e.toString());
        }
      }
    } finally {
      dialers.remove(link.peer);
    }
  }

  /** Waits for the connection that a lower rank has promised, and returns whether it never came. */
  private boolean mustInsist(Link link) {
    long start = System.nanoTime();
    while (link.peer < identity.rank() && !closed) {
      synchronized (link) {
        if (link.isConnected() || link.ending() != null) {
          break;
        }
        if (System.nanoTime() - start >= INSIST_AFTER_NANOS) {
          return insistingOn.add(link.peer);
        }
      }
      LockSupport.parkNanos(100 * VERDICT_POLL_NANOS);
    }
    return false;
  }

  /** Connects one stream, and returns false if the peer is making the link instead. */
  private boolean dial(Link link, int purpose) throws IOException {
    int stream = purpose == INSISTING ? 0 : purpose;
    // Each stream prefers another of the peer's addresses, which spreads them over its interfaces.
    List<InetSocketAddress> candidates = new ArrayList<>(addresses.apply(link.peer));
    Collections.rotate(candidates, -stream);
    long start = System.nanoTime();
    Wire wire = dialUntilTimeout(candidates, link.peer, purpose, start);
    boolean kept = false;
    try {
      tune(wire);
      kept = awaitVerdict(wire, start) == KEEP && link.attach(stream, wire);
      return kept;
    } finally {
      if (!kept) {
        wire.close();
      }
    }
  }

  private Wire dialUntilTimeout(
      List<InetSocketAddress> candidates, int peer, int purpose, long start) throws IOException {
    Greeting greeting = new Greeting(identity.job(), identity.rank(), purpose);
    while (true) {
      Duration left = identity.timeout().minusNanos(System.nanoTime() - start);
      try {
        return identity
            .network()
            .dial(
                identity.secret(),
                candidates,
                greeting,
                peer,
                Collections.min(List.of(left, MAX_ATTEMPT)));
      } catch (SocketTimeoutException e) {
        // A paused process completes no handshake, and is not dead.
        if (closed || System.nanoTime() - start >= identity.timeout().toNanos()) {
          throw e;
        }
      }
    }
  }

  private byte awaitVerdict(Wire wire, long start) throws IOException {
    ByteBuffer verdict = ByteBuffer.allocate(1);
    for (long napNanos = VERDICT_POLL_NANOS; verdict.hasRemaining(); napNanos += napNanos / 8) {
      if (wire.read(verdict) < 0) {
        throw new EOFException("the peer hung up after the handshake");
      }
      if (closed || System.nanoTime() - start > 2 * identity.timeout().toNanos()) {
        throw new SocketTimeoutException("the peer fell silent after the handshake");
      }
      LockSupport.parkNanos(
          verdict.hasRemaining() ? Math.min(napNanos, 100 * VERDICT_POLL_NANOS) : 0);
    }
    return verdict.get(0);
  }

  private void accept(Greeting greeting, Wire wire) {
    int peer = greeting.rank();
    int purpose = greeting.purpose();
    boolean known =
        peer >= 0
            && peer < ranks
            && peer != identity.rank()
            && purpose >= INSISTING
            && purpose < streams;
    if (closed || !known || !answer(links.apply(peer), purpose, wire)) {
      wire.drop();
    }
  }

  /** The verdict is written under the link's lock, so that it comes before any frame. */
  private boolean answer(Link link, int purpose, Wire wire) {
    synchronized (link) {
      if (leaving && !link.isWanted()) {
        return false;
      }
      boolean ownComesFirst =
          identity.rank() < link.peer
              ? dialers.containsKey(link.peer)
              : insistingOn.contains(link.peer);
      boolean kept = false;
      try {
        tune(wire);
        kept =
            !(purpose == 0 && ownComesFirst)
                && link.attach(purpose == INSISTING ? 0 : purpose, wire);
        wire.write(ByteBuffer.wrap(new byte[] {kept ? KEEP : DROP}));
        wire.flush();
      } catch (IOException e) {
        if (kept) {
          link.end(RemoteGroup.Loss.Kind.SILENCE, e.toString());
        }
      }
      return kept;
    }
  }

  private void tune(Wire wire) throws IOException {
    if (identity.loopbackOnly() && identity.nativeCalls()) {
      Pacing.turnOff(wire.socket());
    }
  }

  /** Hangs up on new peers. They would get no goodbye, and take this rank's end for a crash. */
  void refuseNewPeers() {
    leaving = true;
  }

  void close() {
    closed = true;
    listener.close();
    dialers.values().forEach(Thread::interrupt);
  }
}
