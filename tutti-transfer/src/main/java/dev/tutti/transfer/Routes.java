package dev.tutti.transfer;

import static java.util.Objects.requireNonNull;

import dev.tutti.device.Allocation;
import dev.tutti.net.Transport;
import dev.tutti.transfer.Listing.Medium;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The back ends that two agents share, and the choice among them. */
final class Routes {
  private static final String SHM = Transport.SHM.toString();

  private final Node node;
  private final Link link;
  private final Introduction peer;
  private final boolean peerCanPull;
  private final boolean canPull;
  private final boolean canMap;
  private final List<String> common;
  private final StreamRoute tcp;
  private final StreamRoute pulledByPeer;
  private final Lane lane;
  private @Nullable FabricRoute fabric;

  /** Only an agent that is {@code nearby} shares the loopback interface with this one. */
  Routes(Node node, Link link, Introduction peer, boolean peerCanPull, boolean nearby) {
    this.node = node;
    this.link = link;
    this.peer = peer;
    this.peerCanPull = peerCanPull;
    canPull = peer.canBePulledBy(node.introduction);
    canMap = peer.canBeMappedBy(node.introduction);
    common =
        node.settings.transports().stream()
            .map(Transport::toString)
            .filter(peer.transports()::containsKey)
            .filter(
                name -> nearby || !node.settings.loopbackOnly() || !node.fabrics.containsKey(name))
            .toList();
    tcp = new StreamRoute(node, link, false);
    pulledByPeer = new StreamRoute(node, link, true);
    lane = new Lane(node.monitor);
  }

  /** Returns the best route for some regions, which are then ready for it. */
  Route open(boolean writes, List<LocalRegion> near, List<PeerRegion> far) {
    boolean bare = count(near, Medium.DEVICE) + count(far, Medium.DEVICE) > 0;
    boolean direct =
        (bare || count(near, Medium.DIRECT_SPAN) + count(far, Medium.DIRECT_SPAN) > 0)
            && count(far, Medium.STAGED_SPAN) == 0
            && common.stream().anyMatch(node.fabrics::containsKey);
    boolean staged = !direct || count(near, Medium.STAGED_SPAN) > 0;
    if ((bare && !direct) || (staged && count(near, Medium.DEVICE) > 0)) {
      throw unsupported(
          "a bare device address needs ofi or ucx at both ends, and no span that is staged");
    }
    List<Allocation> spans = LocalRegion.spansOf(near);
    if (spans.isEmpty()) {
      return carrier(writes, near, far, direct);
    }
    Route route =
        staged
            ? new StagedRoute(
                node, carrier(writes, List.of(), far, direct), spans.getFirst().device())
            : carrier(writes, near, far, direct);
    return new OrderedRoute(node, lane, route, spans);
  }

  /** Returns the first common back end that suits, or the first fabric if it is {@code direct}. */
  private Route carrier(
      boolean writes, List<LocalRegion> near, List<PeerRegion> far, boolean direct) {
    boolean peerStages = count(far, Medium.STAGED_SPAN) > 0;
    for (String name : common) {
      try {
        Fabric library = node.fabrics.get(name);
        Route route = null;
        if (library != null && !peerStages) {
          route = overFabric(library, near, far);
        } else if (library == null && !direct) {
          route = name.equals(SHM) ? withinHost(writes, far) : leased(tcp, far, "");
        }
        if (route != null) {
          return route;
        }
      } catch (IOException e) {
        throw node.failure(
            Reason.FAILED, "%s cannot reach %s: %s".formatted(name, link, e.getMessage()));
      }
    }
    if (hasSpan(far)) {
      // Only its own agent can copy a span, and the connection is the way to ask it.
      return leased(tcp, far, "");
    }
    throw unsupported(
        "shm needs one host, with newArena() memory or the right to read each other's");
  }

  private TransferException unsupported(String why) {
    return node.failure(
        Reason.UNSUPPORTED,
        "no back end reaches %s: TUTTI_TRANSPORTS is %s here and %s there, and %s"
            .formatted(link, node.settings.transports(), peer.transports().keySet(), why));
  }

  private static boolean hasSpan(List<PeerRegion> far) {
    return count(far, Medium.STAGED_SPAN) + count(far, Medium.DIRECT_SPAN) > 0;
  }

  private static int count(List<? extends Region> regions, Medium medium) {
    int count = 0;
    for (Region region : regions) {
      count += region.listing.medium() == medium ? 1 : 0;
    }
    return count;
  }

  private @Nullable Route withinHost(boolean writes, List<PeerRegion> far) throws IOException {
    if (canMap && count(far, Medium.SHARED) == far.size()) {
      Route route = leased(new CopyRoute(node, SHM), far, "");
      for (PeerRegion region : far) {
        region.map(peer.heapName());
      }
      return route;
    } else if (writes) {
      // Only a process itself writes its private memory: a dead peer's pid may be a stranger's.
      return peerCanPull ? leased(pulledByPeer, far, "") : null;
    }
    return canPull && !hasSpan(far) ? leased(new PullRoute(node, peer.pid()), far, "") : null;
  }

  private Route overFabric(Fabric library, List<LocalRegion> near, List<PeerRegion> far)
      throws IOException {
    if (fabric == null) {
      fabric =
          new FabricRoute(node, link, library, requireNonNull(peer.transports().get(library.name)));
    }
    FabricRoute route = leased(fabric, far, library.name);
    route.prepare(near, far);
    return route;
  }

  private <R extends Route> R leased(R route, List<PeerRegion> far, String library) {
    far.forEach(region -> region.lease(library));
    for (PeerRegion region : far) {
      region.requireUsable(); // It may have gone while a later one was waited for.
      if (!region.grant().listing().equals(region.listing)) {
        throw node.failure(Reason.STALE, "the metadata is wrong about " + region);
      }
    }
    return route;
  }

  /** Returns the route of notifications that have no data. */
  Route control() {
    return tcp;
  }

  boolean awaitsFabric() {
    return fabric != null && fabric.isBusy();
  }

  void close() {
    if (fabric != null) {
      fabric.close();
    }
  }
}
