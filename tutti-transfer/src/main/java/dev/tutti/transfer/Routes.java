package dev.tutti.transfer;

import static java.util.Objects.requireNonNull;

import dev.tutti.net.Transport;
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
  }

  /** Returns the best route for some regions, which are then ready for it. */
  Route open(boolean writes, List<LocalRegion> near, List<PeerRegion> far) {
    boolean onDevice = count(near, Listing.Medium.DEVICE) + count(far, Listing.Medium.DEVICE) > 0;
    for (String name : common) {
      try {
        Fabric library = node.fabrics.get(name);
        Route route =
            library != null
                ? overFabric(library, near, far)
                : onDevice
                    ? null
                    : name.equals(SHM) ? withinHost(writes, far) : leased(tcp, far, "");
        if (route != null) {
          return route;
        }
      } catch (IOException e) {
        throw node.failure(
            Reason.FAILED, "%s cannot reach %s: %s".formatted(name, link, e.getMessage()));
      }
    }
    throw node.failure(
        Reason.UNSUPPORTED,
        "no back end reaches %s: TUTTI_TRANSPORTS is %s here and %s there, and %s"
            .formatted(
                link,
                node.settings.transports(),
                peer.transports().keySet(),
                onDevice
                    ? "device memory needs ofi or ucx at both ends"
                    : "shm needs one host, with newArena() memory or the right to read each other's"));
  }

  private static int count(List<? extends Region> regions, Listing.Medium medium) {
    int count = 0;
    for (Region region : regions) {
      count += region.listing.medium() == medium ? 1 : 0;
    }
    return count;
  }

  private @Nullable Route withinHost(boolean writes, List<PeerRegion> far) throws IOException {
    if (canMap && count(far, Listing.Medium.SHARED) == far.size()) {
      Route route = leased(new CopyRoute(node, SHM), far, "");
      for (PeerRegion region : far) {
        region.map(peer.heapName());
      }
      return route;
    } else if (writes) {
      // Only a process itself writes its private memory: a dead peer's pid may be a stranger's.
      return peerCanPull ? leased(pulledByPeer, far, "") : null;
    }
    return canPull ? leased(new PullRoute(node, peer.pid()), far, "") : null;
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
