package dev.tutti.transport.remote;

import static java.util.Objects.requireNonNull;

import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Fabric;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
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
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One rank's end of the job's network: its listening port, and its links to the peers it needs. */
public final class RemoteNode {
  private static final long POLL_NANOS = 200_000;
  private static final long PROBE_NANOS = 30_000_000_000L;
  private static final long EXIT_NANOS = 1_000_000_000;

  /** A rank that talks to all its peers at once keeps about this much in frames. */
  private static final int BUDGET_BYTES = 16 << 20;

  private static final int MIN_SLOT_BYTES = 16 << 10;

  final FramePool pool;
  final Sentinel sentinel;
  final Connector connector;

  private final @Nullable Fabric fabric;
  private final int streams;
  private final Arena arena;
  private final AtomicReferenceArray<@Nullable Link> links;
  private final Map<Long, RemoteGroup> groups = new ConcurrentHashMap<>();

  private final Map<Integer, RemoteGroup.Loss> losses = new ConcurrentHashMap<>();

  /** Held while a group's listener runs, so that none runs after its group has closed. */
  private final Object listening = new Object();

  /**
   * Starts to listen.
   *
   * @param streams how many connections to spread long messages over
   * @param fabricOver makes the fabric that messages take in their place, if there is one
   */
  @SuppressWarnings("MustBeClosedChecker") // The node keeps its arena.
  public RemoteNode(
      Identity identity, int ranks, int streams, Function<FramePool, @Nullable Fabric> fabricOver)
      throws IOException {
    this.streams = streams;
    links = new AtomicReferenceArray<>(ranks);
    arena = Arena.ofShared();
    pool = new FramePool(arena);
    fabric = fabricOver.apply(pool);
    sentinel =
        new Sentinel(
            identity.rank(),
            fabric == null ? null : new FabricPoller(fabric, peer -> link(peer).serve()));
    try {
      connector = new Connector(identity, ranks, streams, this::link);
    } catch (IOException | RuntimeException e) {
      free();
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
    if (!await(() -> link.isConnected() || link.ending() != null, 2 * timeout.toNanos())) {
      throw new SocketTimeoutException("no connection was made in time");
    }
    link.probe();
    if (!await(link::isConfirmed, Math.min(timeout.toNanos(), PROBE_NANOS))) {
      throw new SocketTimeoutException("TCP reaches it, but the fabric does not");
    }
    RemoteGroup.Loss ending = link.ending();
    if (ending != null) {
      throw new IOException(ending.detail());
    }
  }

  /** Has the sentinel work until a condition holds, and returns false if that takes too long. */
  private boolean await(BooleanSupplier condition, long limitNanos) {
    long start = System.nanoTime();
    sentinel.countSleeper(true);
    try {
      while (!condition.getAsBoolean()) {
        if (System.nanoTime() - start >= limitNanos || Thread.currentThread().isInterrupted()) {
          return false;
        }
        LockSupport.parkNanos(POLL_NANOS);
      }
      return true;
    } finally {
      sentinel.countSleeper(false);
    }
  }

  /** Returns, for people, where a peer's connection leads. It is empty until there is one. */
  public String addressOf(int peer) {
    Link link = links.get(peer);
    String address = link == null ? "" : link.remoteAddress();
    return fabric == null || address.isEmpty() ? address : address + ", " + fabric.description();
  }

  /** Returns the longest message that suits a group of some size. */
  public int slotBytesFor(int ranks) {
    return slotBytesFor(ranks, fabric == null ? Frame.MAX_PAYLOAD_BYTES : fabric.maxPayloadBytes());
  }

  /** Likewise, on any network whose messages hold {@code most} bytes. */
  public static int slotBytesFor(int ranks, int most) {
    return Integer.highestOneBit(Math.min(Math.max(BUDGET_BYTES / ranks, MIN_SLOT_BYTES), most));
  }

  /** Opens a group. It must be open on all members before any of them sends. */
  public RemoteGroup open(
      long id, ToIntFunction<Lane> slotBytes, Doorbell doorbell, RemoteGroup.Listener listener) {
    RemoteGroup group = new RemoteGroup(this, id, slotBytes, doorbell, listener);
    groups.put(id, group);
    return group;
  }

  @Nullable RemoteGroup group(long id) {
    return groups.get(id);
  }

  void forget(RemoteGroup group) {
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
    links.compareAndSet(
        peer, null, new Link(this, peer, streams, fabric == null ? null : fabric.to(peer)));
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

  RemoteGroup.@Nullable Loss loss(int peer) {
    return losses.get(peer);
  }

  /** It takes its turn behind the peer's last signals, so that none is heard after it. */
  void deliverLoss(int peer, RemoteGroup.Loss loss) {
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
    List<Link> open = existingLinks();
    open.forEach(Link::sayGoodbye);
    // A socket's bytes outlive the process, but a fabric's do not.
    await(() -> open.stream().allMatch(Link::isConfirmed), EXIT_NANOS);
  }

  void deliverSignal(Link from, long groupId, byte[] payload) {
    sentinel.execute(
        () -> {
          synchronized (listening) {
            RemoteGroup group = groups.get(groupId);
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
            RemoteGroup group = groups.get(groupId);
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
    connector.refuseNewPeers();
    List<Link> open = new ArrayList<>(existingLinks());
    open.forEach(Link::sayGoodbye);
    await(
        () -> {
          open.removeIf(Link::leave);
          return open.isEmpty();
        },
        graceNanos);
    connector.close();
    existingLinks()
        .forEach(link -> link.end(RemoteGroup.Loss.Kind.SILENCE, "this rank has closed"));
    free();
  }

  private void free() {
    sentinel.close();
    if (fabric != null) {
      fabric.close();
    }
    arena.close();
  }
}
