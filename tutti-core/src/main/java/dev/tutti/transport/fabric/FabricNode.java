package dev.tutti.transport.fabric;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.transport.Fabric;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of a fabric. Frames up to a size go as datagrams into receives that all peers
 * share. Longer ones are written straight into frames that the receiver has granted, where the
 * library prefers that. The library only ever sees frames, never a caller's memory.
 *
 * <p>Its lock guards all of this package, and is taken after a link's.
 */
public final class FabricNode implements Fabric {
  /** Providers cut longer datagrams up and copy them. With rxm, a write took half the time. */
  private static final int MAX_DATAGRAM_PAYLOAD_BYTES = 8 << 10;

  final FramePool pool;
  final Rail[] rails;
  final int rank;
  final long token;
  final int datagramPayloadBytes;

  private final List<Card> cards;
  private final int maxPayloadBytes;
  private final @Nullable Route[] routes;

  /** Routes with frames that wait for the library, a token or a grant. */
  private final Queue<Route> backlogged = new ArrayDeque<>();

  private final Queue<Route> withNews = new ArrayDeque<>();
  private boolean driven;
  private boolean closed;

  /** Takes over the endpoints. All ranks settle on what the least able of them can do. */
  public FabricNode(
      List<FabricEndpoint> endpoints, List<Card> cards, int rank, long token, FramePool pool) {
    this.cards = cards;
    this.rank = rank;
    this.token = token;
    this.pool = pool;
    routes = new Route[cards.size()];
    long maxBytes = cards.stream().mapToLong(Card::maxBytes).min().orElseThrow();
    maxPayloadBytes =
        Integer.highestOneBit(
            (int) Math.min(maxBytes - Datagram.OVERHEAD_BYTES, Frame.MAX_PAYLOAD_BYTES));
    datagramPayloadBytes =
        cards.stream().allMatch(Card::prefersWrites)
            ? Math.min(maxPayloadBytes, MAX_DATAGRAM_PAYLOAD_BYTES)
            : maxPayloadBytes;
    rails = new Rail[cards.stream().mapToInt(card -> card.addresses().size()).min().orElseThrow()];
    Arrays.setAll(rails, index -> new Rail(this, index, endpoints.get(index)));
    endpoints.stream().skip(rails.length).forEach(FabricEndpoint::close);
  }

  @Override
  public String description() {
    return rails[0].endpoint.description()
        + (rails.length == 1 ? "" : ", " + rails.length + " rails");
  }

  @Override
  public synchronized Route to(int peer) {
    Route route = routes[peer];
    if (route == null) {
      route = new Route(this, peer, cards.get(peer));
      routes[peer] = route;
    }
    return route;
  }

  @Override
  public int maxPayloadBytes() {
    return maxPayloadBytes;
  }

  /** Takes a frame that has come from a peer. */
  void deliver(Frame frame) {
    int source = Datagram.source(frame);
    if (source < 0 || source >= routes.length || source == rank) {
      pool.give(frame);
    } else {
      Route known = routes[source];
      (known == null ? to(source) : known).accept(frame);
    }
  }

  void pumpLater(Route route) {
    if (!route.isBacklogged) {
      route.isBacklogged = true;
      backlogged.add(route);
    }
  }

  void announce(Route route) {
    if (!route.hasNews) {
      route.hasNews = true;
      withNews.add(route);
    }
  }

  /** Makes progress for a bypass. */
  void drive() {
    driven = true;
    progress();
  }

  private void progress() {
    if (closed) {
      return;
    }
    try {
      for (Rail rail : rails) {
        rail.progress();
      }
    } catch (IOException e) {
      Arrays.stream(routes).flatMap(Stream::ofNullable).forEach(route -> route.fail(e.toString()));
    }
    for (int left = backlogged.size(); left > 0; left--) {
      Route route = backlogged.remove();
      route.isBacklogged = false;
      route.pump();
    }
  }

  @Override
  public boolean poll(IntConsumer news) {
    int[] peers;
    synchronized (this) {
      progress();
      if (withNews.isEmpty()) {
        return false;
      }
      peers = withNews.stream().mapToInt(route -> route.peer).toArray();
      // A failure stays news until its link has ended over it.
      withNews.forEach(route -> route.hasNews = route.isFailing());
      withNews.removeIf(route -> !route.hasNews);
    }
    Arrays.stream(peers).forEach(news);
    return true;
  }

  @Override
  public synchronized boolean wasDriven() {
    boolean was = driven;
    driven = false;
    return was;
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      Arrays.stream(routes).flatMap(Stream::ofNullable).forEach(Route::discardBacklog);
      Arrays.stream(rails).forEach(rail -> rail.endpoint.close());
    }
  }
}
