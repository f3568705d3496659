package dev.tutti.transfer;

import dev.tutti.net.Greeting;
import dev.tutti.net.Wire;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The agents that this one has connected to. */
final class Peers {
  private final Node node;
  private final Map<Long, Peer> byId = new HashMap<>();

  Peers(Node node) {
    this.node = node;
  }

  Peer connect(Metadata metadata) {
    synchronized (node.monitor) {
      node.requireOpen();
      byId.values().removeIf(peer -> !peer.link.isOpen());
      Peer known = byId.get(metadata.id());
      if (known != null) {
        known.link.learn(metadata);
        return known;
      }
    }
    Peer made = new Peer(node, dial(metadata));
    synchronized (node.monitor) {
      Peer peer = byId.merge(metadata.id(), made, (first, _) -> first.link.isOpen() ? first : made);
      if (!peer.equals(made)) {
        made.link.leave(); // Another thread was quicker.
      }
      peer.link.learn(metadata);
      return peer;
    }
  }

  private Link dial(Metadata metadata) {
    boolean nearby = metadata.network().equals(node.place.network());
    if (metadata.loopbackOnly() && !nearby) {
      throw unreachable(
          metadata,
          "it is on another host and listens on loopback only; set TUTTI_REMOTE_AGENTS=on there");
    }
    List<InetAddress> hosts =
        nearby ? List.of(InetAddress.getLoopbackAddress()) : metadata.addresses();
    try {
      Wire wire =
          node.settings
              .network()
              .dial(
                  node.secret,
                  hosts.stream().map(host -> new InetSocketAddress(host, metadata.port())).toList(),
                  new Greeting(metadata.id(), 0, 0),
                  0,
                  Duration.ofNanos(node.settings.timeoutNanos()));
      return introduce(metadata, wire, nearby);
    } catch (SocketTimeoutException e) {
      throw node.timeout(
          "agent '%s' did not answer: %s".formatted(metadata.name(), e.getMessage()));
    } catch (IOException e) {
      throw unreachable(metadata, String.valueOf(e.getMessage()));
    }
  }

  private Link introduce(Metadata metadata, Wire wire, boolean nearby) throws IOException {
    try {
      node.tune(wire);
      synchronized (node.monitor) {
        node.requireOpen();
        Link link = new Link(node, metadata.name(), wire);
        link.introduce(nearby);
        return link;
      }
    } catch (IOException | RuntimeException e) {
      wire.drop();
      throw e;
    }
  }

  private TransferException unreachable(Metadata metadata, String why) {
    return node.failure(
        Reason.PEER_LOST, "cannot connect to agent '%s': %s".formatted(metadata.name(), why));
  }

  List<Link> links() {
    return byId.values().stream().map(peer -> peer.link).toList();
  }
}
