package dev.tutti.transport.fabric;

import dev.tutti.fabric.FabricEndpoint.Outcome;
import dev.tutti.fabric.FabricEndpoint.RemoteRegion;
import dev.tutti.transport.Frame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The frames of one capacity that two ranks keep ready for each other's long messages. A rank that
 * has one to send says so once. From then on its peer keeps it supplied, so a message costs one
 * write and no round trip.
 *
 * <pre>
 *   the tag of a want or a grant: the capacity
 *   a grant's payload, repeated:  | rail 4 | frame's id 4 | key bytes 4 | key |
 * </pre>
 */
final class Grants {
  /** Enough to keep a fast link busy while the next grant is on its way. */
  private static final int OUTSTANDING = 6;

  private static final int PAYLOAD_BYTES = 1 << 10;

  /** A frame of the peer's. */
  private record Target(Rail rail, int id, RemoteRegion region) {}

  private final FabricNode node;
  private final Route route;
  private final int capacity;

  /** Grants that have come, and are unread because reading them calls the library. */
  private final Queue<Frame> unread = new ArrayDeque<>();

  private final Queue<Target> ready = new ArrayDeque<>();

  /** By id and then rail. The peer's frames come round again. */
  private @Nullable Target[] known = {};

  private boolean asked;
  private boolean peerWants;
  private int outstanding;

  Grants(FabricNode node, Route route, int capacity) {
    this.capacity = capacity;
    this.node = node;
    this.route = route;
  }

  /** Takes a want or a grant. */
  void accept(Frame frame) {
    if (frame.type() == Frame.Type.GRANT) {
      unread.add(frame);
    } else {
      peerWants = true;
      node.pool.give(frame);
    }
  }

  void onLanding() {
    outstanding--;
  }

  /** Returns whether the peer has used half of its frames. */
  boolean runsLow() {
    return peerWants && outstanding <= OUTSTANDING / 2;
  }

  void replenish() throws IOException {
    Frame grant = node.pool.take(PAYLOAD_BYTES);
    ByteBuffer payload = grant.buffer.clear().position(Frame.PAYLOAD_AT);
    for (; outstanding < OUTSTANDING; outstanding++) {
      Rail rail = route.nextRail();
      Frame landing = node.pool.take(capacity);
      byte[] key = rail.grant(route, landing);
      payload.putInt(rail.index).putInt(landing.id).putInt(key.length).put(key);
    }
    route.addErrand(
        grant.seal(Frame.Type.GRANT, 0, payload.position() - Frame.PAYLOAD_AT, 0, 0, 0, capacity));
  }

  /** Writes a frame into one that the peer has granted, if there is one. */
  Outcome write(Frame frame) throws IOException {
    while (!unread.isEmpty()) {
      read(unread.remove());
    }
    Target target = ready.peek();
    if (target == null) {
      if (!asked) {
        asked = true;
        route.addErrand(node.pool.take(0).seal(Frame.Type.WANT, 0, 0, 0, 0, 0, capacity));
      }
      return Outcome.BUSY;
    }
    Outcome outcome = target.rail().write(route, target.region(), target.id(), frame);
    if (outcome != Outcome.BUSY) {
      ready.remove();
    }
    return outcome;
  }

  private void read(Frame grant) throws IOException {
    ByteBuffer payload = grant.span(grant.bytes()).buffer.position(Frame.PAYLOAD_AT);
    while (payload.hasRemaining()) {
      Rail rail = node.rails[payload.getInt()];
      int id = payload.getInt();
      int keyEnd = payload.getInt() + payload.position();
      int index = id * node.rails.length + rail.index;
      if (index >= known.length) {
        known = Arrays.copyOf(known, 2 * index + 1);
      }
      Target target = known[index];
      if (target == null) {
        byte[] key = new byte[keyEnd - payload.position()];
        payload.get(key);
        target = new Target(rail, id, rail.endpoint.reach(route.handleOn(rail), key));
        known[index] = target;
      }
      ready.add(target);
      payload.position(keyEnd);
    }
    node.pool.give(grant);
  }
}
