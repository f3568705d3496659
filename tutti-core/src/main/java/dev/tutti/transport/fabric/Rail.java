package dev.tutti.transport.fabric;

import static java.util.Objects.requireNonNull;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricEndpoint.Outcome;
import dev.tutti.fabric.FabricEndpoint.Registration;
import dev.tutti.fabric.FabricEndpoint.RemoteRegion;
import dev.tutti.fabric.Residence;
import dev.tutti.os.Native;
import dev.tutti.transport.Frame;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One endpoint, and the frames that its library holds. A frame stays here until it is let go. */
final class Rail implements FabricEndpoint.Listener {
  /** More receives would leave the cache. A datagram that finds none waits in the library. */
  private static final int RECEIVE_BUDGET_BYTES = 1 << 20;

  private static final int MIN_RECEIVES = 8;
  private static final int MAX_RECEIVES = 64;

  /** A datagram that fills less than this share of its receive is copied to a smaller frame. */
  private static final int KEPT_SHARE = 8;

  final int index;
  final FabricEndpoint endpoint;

  private final FabricNode node;
  private final int receives;

  // By token. Receives have the lowest.
  private final @Nullable Frame[] held = new Frame[FabricEndpoint.TOKENS];
  private final @Nullable Route[] senders = new Route[FabricEndpoint.TOKENS];
  private final int[] freeTokens = new int[FabricEndpoint.TOKENS];
  private int freeCount;

  /** A bit for each receive that has to be posted again. */
  private long unposted;

  // By the frame's id.
  private @Nullable Registration[] registrations = {};
  private @Nullable Frame[] granted = {};
  private @Nullable Route[] grantees = {};

  Rail(FabricNode node, int index, FabricEndpoint endpoint) {
    this.node = node;
    this.index = index;
    this.endpoint = endpoint;
    receives =
        Math.clamp(RECEIVE_BUDGET_BYTES / node.datagramPayloadBytes, MIN_RECEIVES, MAX_RECEIVES);
    unposted = -1L >>> -receives;
    for (int token = FabricEndpoint.TOKENS - 1; token >= receives; token--) {
      freeTokens[freeCount++] = token;
    }
  }

  /**
   * Frames are registered on first use, and stay so. Only those that can be granted are exposed.
   */
  private Registration registration(Frame frame) throws IOException {
    if (frame.id >= registrations.length) {
      registrations = Arrays.copyOf(registrations, 2 * frame.id + 1);
      granted = Arrays.copyOf(granted, registrations.length);
      grantees = Arrays.copyOf(grantees, registrations.length);
    }
    Registration known = registrations[frame.id];
    if (known == null) {
      boolean exposed = frame.capacity() > node.datagramPayloadBytes;
      known =
          endpoint.register(
              frame.memory.address(), frame.memory.byteSize(), Residence.HOST, exposed);
      registrations[frame.id] = known;
    }
    return known;
  }

  /** Sends a datagram. Unless the outcome is BUSY, the frame is no longer the caller's. */
  Outcome send(Route route, int peer, Frame frame) throws IOException {
    if (freeCount == 0) {
      return Outcome.BUSY;
    }
    return hold(
        route,
        frame,
        endpoint.send(
            peer,
            registration(frame),
            Datagram.address(frame),
            Datagram.bytes(frame),
            freeTokens[freeCount - 1]));
  }

  /** As {@link #send}, into the peer's frame of an id. */
  Outcome write(Route route, RemoteRegion target, int targetId, Frame frame) throws IOException {
    if (freeCount == 0) {
      return Outcome.BUSY;
    }
    return hold(
        route,
        frame,
        endpoint.writeWithNotice(
            target,
            Datagram.START,
            registration(frame),
            Datagram.address(frame),
            Datagram.bytes(frame),
            targetId,
            freeTokens[freeCount - 1]));
  }

  private Outcome hold(Route route, Frame frame, Outcome outcome) {
    if (outcome == Outcome.DONE) {
      node.pool.give(frame);
    } else if (outcome == Outcome.PENDING) {
      int token = freeTokens[--freeCount];
      held[token] = frame;
      senders[token] = route;
    }
    return outcome;
  }

  /** Keeps a frame until a peer has written it, and returns its key. */
  byte[] grant(Route route, Frame frame) throws IOException {
    byte[] key = registration(frame).key();
    granted[frame.id] = frame;
    grantees[frame.id] = route;
    return key;
  }

  /** Receives are posted again here, where that does not hold up the datagram that ended them. */
  void progress() throws IOException {
    for (; unposted != 0; unposted &= unposted - 1) {
      int token = Long.numberOfTrailingZeros(unposted);
      Frame frame = held[token];
      if (frame == null) {
        frame = node.pool.take(node.datagramPayloadBytes);
        held[token] = frame;
      }
      int bytes = Datagram.OVERHEAD_BYTES + frame.capacity();
      if (endpoint.receive(registration(frame), Datagram.address(frame), bytes, token)
          == Outcome.BUSY) {
        break;
      }
    }
    endpoint.progress(this);
  }

  @Override
  public void onDone(int token, int bytes) {
    if (token >= receives) {
      release(token).onSent();
      return;
    }
    unposted |= 1L << token;
    Frame frame = requireNonNull(held[token]);
    if (!Datagram.isSound(frame, node.token) || Datagram.bytes(frame) != bytes) {
      return;
    }
    if (frame.bytes() >= frame.capacity() / KEPT_SHARE) {
      held[token] = null;
      node.deliver(frame);
    } else {
      Frame copy = node.pool.take(frame.bytes());
      Native.copy(frame.memory, Datagram.START, copy.memory, Datagram.START, bytes);
      node.deliver(copy.span(frame.bytes()));
    }
  }

  /** A receive that fails has no sender to blame. The sender hears of it too, or is dead. */
  @Override
  public void onFailure(int token, String reason) {
    if (token >= receives) {
      release(token).fail(reason);
    } else {
      unposted |= 1L << token;
    }
  }

  private Route release(int token) {
    node.pool.give(requireNonNull(held[token]));
    held[token] = null;
    freeTokens[freeCount++] = token;
    return requireNonNull(senders[token]);
  }

  @Override
  public void onNotice(int id) {
    Frame frame = id >= 0 && id < granted.length ? granted[id] : null;
    if (frame != null) {
      granted[id] = null;
      Route route = requireNonNull(grantees[id]);
      if (Datagram.isSound(frame, node.token)) {
        route.onLanding(frame);
      } else {
        route.fail("a frame that it wrote is damaged");
      }
    }
  }
}
