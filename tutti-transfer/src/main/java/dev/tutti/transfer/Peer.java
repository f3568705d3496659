package dev.tutti.transfer;

import dev.tutti.Work;
import java.util.List;

/** Another agent, to which this one is connected. */
public final class Peer implements AutoCloseable {
  final Link link;
  private final Node node;

  Peer(Node node, Link link) {
    this.node = node;
    this.link = link;
  }

  public String name() {
    return link.name;
  }

  /** Returns the regions in its metadata, less those known to be gone. */
  public List<Region> regions() {
    synchronized (node.monitor) {
      link.requireOpen();
      return link.regions();
    }
  }

  /** Returns the region of a name. One that is newer than the metadata needs a further connect. */
  public Region region(String name) {
    List<Region> regions = regions();
    return regions.reversed().stream()
        .filter(region -> region.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s has no region '%s' among the %d known of it; connect with newer metadata"
                        .formatted(this, name, regions.size())));
  }

  /** Sends a notification by itself. The work is done when the peer has it. */
  public Work send(byte[] notification) {
    return Transfer.ofNothing(node, link).post(notification);
  }

  /** Returns whether the connection stands, as far as is known. */
  public boolean isConnected() {
    synchronized (node.monitor) {
      return link.isOpen();
    }
  }

  /** Cancels the transfers with it and disconnects. It waits a bounded time. */
  @Override
  public void close() {
    synchronized (node.monitor) {
      link.leave();
      node.monitor.await(link::isIdle, node.closeNanos());
      link.onEnd("it was closed here");
    }
  }

  @Override
  public String toString() {
    return link.toString();
  }
}
