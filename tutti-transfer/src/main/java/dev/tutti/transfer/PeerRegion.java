package dev.tutti.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.os.SharedFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A region of a peer's. Metadata gives no access to it: that takes a lease, which the peer recalls
 * before it deregisters. So stale metadata is harmless even where a fabric checks no keys.
 */
final class PeerRegion extends Region {
  final Link link;

  private @Nullable Grant grant;
  private @Nullable Arena mapping;
  private MemorySegment memory = MemorySegment.NULL;
  private FabricEndpoint.@Nullable RemoteRegion onFabric;

  PeerRegion(Node node, Link link, Listing listing) {
    super(node, listing);
    this.link = link;
  }

  /** Takes a lease, with a key for a fabric if one is named, unless it has that already. */
  void lease(String fabric) {
    requireUsable();
    if (grant != null && (fabric.isEmpty() || grant.hasKey())) {
      return;
    }
    link.call(
        Frame.about(Frame.Kind.LEASE, listing.id()),
        fabric.getBytes(UTF_8),
        answer -> {
          Grant given = Grant.decode(answer);
          grant = grant != null && grant.hasKey() ? grant : given;
          letGoIfUnused(); // Newer metadata may have shown it gone in the meantime.
        });
    requireUsable();
  }

  Grant grant() {
    return requireNonNull(grant);
  }

  @SuppressWarnings("MustBeClosedChecker") // It closes with the lease.
  void map(String heapName) throws IOException {
    if (memory.byteSize() == 0) {
      mapping = mapping == null ? Arena.ofShared() : mapping;
      memory = SharedFile.map(heapName, grant().heapOffset(), byteSize(), mapping);
    }
  }

  void reach(FabricEndpoint endpoint, int peer) throws IOException {
    if (onFabric == null) {
      onFabric = endpoint.reach(peer, grant().key());
    }
  }

  FabricEndpoint.RemoteRegion onFabric() {
    return requireNonNull(onFabric);
  }

  @Override
  MemorySegment memory() {
    return memory;
  }

  /** Refuses new transfers, and returns the lease once the running ones have ended. */
  void revoke() {
    stale = true;
    letGoIfUnused();
  }

  @Override
  void letGo() {
    if (mapping != null) {
      mapping.close();
      mapping = null;
    }
    if (onFabric != null) {
      onFabric.close();
      onFabric = null;
    }
    if (grant != null) {
      grant = null;
      link.tell(Frame.about(Frame.Kind.RELEASE, listing.id()));
    }
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return "region '%s' of %s".formatted(name(), link);
  }
}
