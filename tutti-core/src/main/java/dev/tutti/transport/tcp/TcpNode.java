package dev.tutti.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Lane;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One rank's end of the job's network: its listening port, and its links to the peers it needs. */
public final class TcpNode {
  private static final long CLOSING_POLL_NANOS = 200_000;

  final FramePool pool;
  final Sentinel sentinel;
  final Connector connector;

  private final int streams;
  private final Arena arena;
  private final AtomicReferenceArray<@Nullable Link> links;
  private final Map<Long, TcpGroup> groups = new ConcurrentHashMap<>();

  private final Map<Integer, TcpGroup.Loss> losses = new ConcurrentHashMap<>();

  /** Held while a group's listener runs, so that none runs after its group has closed. */
  private final Object listening = new Object();

  /**
   * Starts to listen.
   *
   * @param streams how many connections to spread long messages over
   */
  @SuppressWarnings("MustBeClosedChecker") // The node keeps its arena.
  public TcpNode(Identity identity, int ranks, int streams) throws IOException {
    this.streams = streams;
    links = new AtomicReferenceArray<>(ranks);
    arena = Arena.ofShared();
    pool = new FramePool(arena);
    sentinel = new Sentinel(identity.rank());
    try {
      connector = new Connector(identity, ranks, streams, this::link);
    } catch (IOException | RuntimeException e) {
      sentinel.close();
      arena.close();
      throw e;
    }
  }

  public int port() {
    return connector.port();
  }

  /** Tells it where each peer listens, best address first. */
  public void locate(IntFunction<List<InetSocketAddress>> addresses) {
    connector.locate(addresses);
  }

  /** Connects to a peer and waits, which shows up a wrong address or secret at start-up. */
  public void reach(int peer, Duration timeout) throws IOException {
    Link link = link(peer);
    link.connect();
    long start = System.nanoTime();
    while (!link.isConnected()) {
      TcpGroup.Loss ending = link.ending();
      if (ending != null) {
        throw new IOException(ending.detail());
      }
      if (System.nanoTime() - start > 2 * timeout.toNanos()
          || Thread.currentThread().isInterrupted()) {
        throw new SocketTimeoutException("no connection was made in time");
      }
      LockSupport.parkNanos(CLOSING_POLL_NANOS);
    }
  }

  /** Opens a group. It must be open on all members before any of them sends. */
  public TcpGroup open(
      long id, ToIntFunction<Lane> slotBytes, Doorbell doorbell, TcpGroup.Listener listener) {
    TcpGroup group = new TcpGroup(this, id, slotBytes, doorbell, listener);
    groups.put(id, group);
    return group;
  }

  @Nullable TcpGroup group(long id) {
    return groups.get(id);
  }

  void forget(TcpGroup group) {
    synchronized (listening) {
      groups.remove(group.id);
    }
    existingLinks().forEach(link -> link.forget(group));
  }

  Link link(int peer) {
    Link known = links.get(peer);
    if (known != null) {
      return known;
    }
    links.compareAndSet(peer, null, new Link(this, peer, streams));
    return requireNonNull(links.get(peer));
  }

  @Nullable Link existingLink(int peer) {
    return links.get(peer);
  }

  private List<Link> existingLinks() {
    return IntStream.range(0, links.length())
        .mapToObj(links::get)
        .flatMap(Stream::ofNullable)
        .toList();
  }

  TcpGroup.@Nullable Loss loss(int peer) {
    return losses.get(peer);
  }

  /** It takes its turn behind the peer's last signals, so that none is heard after it. */
  void deliverLoss(int peer, TcpGroup.Loss loss) {
    sentinel.execute(
        () -> {
          losses.put(peer, loss);
          synchronized (listening) {
            groups.values().forEach(group -> group.listener.onLoss(peer));
          }
        });
  }

  /** Tells the peers that the end of this process will be no crash. */
  public void announceExit() {
    existingLinks().forEach(Link::sayGoodbye);
  }

  void deliverSignal(Link from, long groupId, byte[] payload) {
    sentinel.execute(
        () -> {
          synchronized (listening) {
            TcpGroup group = groups.get(groupId);
            if (group == null) {
              from.post(Frame.Type.FAREWELL, groupId, new byte[0]);
            } else {
              group.listener.onSignal(from.peer, payload);
            }
          }
        });
  }

  void deliverFarewell(Link from, long groupId, int stream, byte[] payload)
      throws ProtocolException {
    if (stream < 0 || stream >= streams) {
      throw new ProtocolException("a farewell names stream " + stream);
    }
    sentinel.execute(
        () -> {
          synchronized (listening) {
            TcpGroup group = groups.get(groupId);
            if (group != null) {
              BitSet heard = group.farewells.computeIfAbsent(from.peer, _ -> new BitSet());
              heard.set(stream);
              if (heard.cardinality() == streams) {
                group.listener.onFarewell(from.peer, payload);
              }
            }
          }
        });
  }

  /**
   * Closes every connection, once its peer has read all that was sent or {@code graceNanos} have
   * passed. Closing a socket any sooner could reset it and lose the last messages.
   */
  public void close(long graceNanos) {
    List<Link> open = new ArrayList<>(existingLinks());
    sentinel.countSleeper(true);
    announceExit();
    open.removeIf(Link::leave);
    long start = System.nanoTime();
    while (!open.isEmpty()
        && System.nanoTime() - start < graceNanos
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(CLOSING_POLL_NANOS);
      open.removeIf(Link::leave);
    }
    connector.close();
    existingLinks().forEach(link -> link.end(TcpGroup.Loss.Kind.SILENCE, "this rank has closed"));
    sentinel.close();
    arena.close();
  }
}
