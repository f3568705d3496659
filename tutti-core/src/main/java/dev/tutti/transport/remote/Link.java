package dev.tutti.transport.remote;

import static java.util.Objects.requireNonNull;

import dev.tutti.net.Wire;
import dev.tutti.transport.Bypass;
import dev.tutti.transport.Frame;
import dev.tutti.transport.Lane;
import dev.tutti.transport.remote.RemoteGroup.Loss;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All traffic with one peer, for every group, over one or more streams. Credits leave room for
 * every frame that can come, so whoever reads delivers to all channels and none blocks another.
 *
 * <p>With a {@link Bypass}, channels' frames take that and the stream carries only control.
 *
 * <p>Its lock guards its streams and its channels' shared state. Nothing waits while holding it.
 */
final class Link {
  /** Shorter frames all take the first stream, where they need no sorting. */
  private static final int MIN_STRIPED_BYTES = 16 << 10;

  final int peer;

  private final RemoteNode node;
  private final FrameStream[] streams;
  private final @Nullable Detour detour;
  private final List<RemoteChannel> channels = new ArrayList<>();
  private int nextStripe;
  private int streamsEnded;
  private boolean writable = true;
  private boolean saidGoodbye;
  private boolean wanted;
  private volatile @Nullable Loss ending;

  /** Whether a group's driver has used it since the sentinel last looked. */
  private boolean driven;

  Link(RemoteNode node, int peer, int streamCount, @Nullable Bypass bypass) {
    detour = bypass == null ? null : new Detour(bypass);
    this.node = node;
    this.peer = peer;
    streams = new FrameStream[streamCount];
    Arrays.setAll(streams, _ -> new FrameStream(node.pool));
  }

  @Nullable Loss ending() {
    return ending;
  }

  /** Has the connection made, unless it has been asked for. */
  synchronized void connect() {
    if (!wanted) {
      wanted = true;
      node.connector.connect(this);
    }
  }

  /** Takes a stream's connection, or returns false if it has no use for one. */
  synchronized boolean attach(int stream, Wire wire) {
    if (ending != null || streams[stream].wire() != null) {
      return false;
    }
    wanted = true;
    streams[stream].attach(wire);
    node.sentinel.watch(this, stream, wire);
    return true;
  }

  synchronized boolean isConnected() {
    return streams[0].wire() != null;
  }

  synchronized String remoteAddress() {
    Wire wire = streams[0].wire();
    return wire == null ? "" : wire.socket().socket().getInetAddress().getHostAddress();
  }

  /**
   * Returns whether it takes frames yet. A bypass must wait for the connection, since only that
   * tells a peer of this rank's leaving or death. The caller holds the lock.
   */
  boolean takesFrames() {
    if (detour == null || streams[0].wire() != null || !writable) {
      return true;
    }
    connect();
    return false;
  }

  synchronized boolean isWanted() {
    return wanted;
  }

  /** Sends a frame now if it can, and returns whether nothing is left waiting. */
  synchronized boolean send(Frame frame) {
    if (detour != null && writable) {
      return detour.bypass.send(frame);
    }
    boolean striped = streams.length > 1 && frame.bytes() >= MIN_STRIPED_BYTES;
    nextStripe = striped ? (nextStripe + 1) % streams.length : nextStripe;
    return send(striped ? nextStripe : 0, frame);
  }

  private boolean send(int stream, Frame frame) {
    if (!writable) {
      node.pool.give(frame);
      return true;
    }
    connect();
    streams[stream].add(frame);
    flush();
    return isFlushed();
  }

  /**
   * Sends a frame that is not a channel's, from any thread, and leaves the rest to the sentinel.
   */
  synchronized void post(Frame.Type type, long group, byte[] payload) {
    post(type, group, payload, detour == null ? 0 : detour.bypass.sent());
  }

  private void post(Frame.Type type, long group, byte[] payload, long tag) {
    int copies = type == Frame.Type.SIGNAL ? 1 : streams.length;
    for (int stream = 0; stream < copies; stream++) {
      Frame frame =
          node.pool.take(payload.length).seal(type, group, payload.length, stream, 0, 0, tag);
      frame.buffer.put(Frame.PAYLOAD_AT, payload);
      if (!send(stream, frame)) {
        node.sentinel.rouse();
      }
    }
  }

  /** Writes what it can, and returns whether that was anything. */
  synchronized boolean flush() {
    boolean wrote = detour != null && detour.bypass.flush();
    try {
      for (FrameStream stream : streams) {
        wrote |= stream.flush();
      }
    } catch (IOException e) {
      // The peer's last frames may still be unread, so it is reading that ends a link.
      stopWriting();
      node.sentinel.rouse();
    }
    return wrote;
  }

  private void stopWriting() {
    writable = false;
    if (detour != null) {
      detour.bypass.discardBacklog();
    }
    for (FrameStream stream : streams) {
      stream.discardBacklog();
    }
  }

  synchronized boolean isFlushed() {
    for (FrameStream stream : streams) {
      if (!stream.isFlushed()) {
        return false;
      }
    }
    return detour == null || detour.bypass.isFlushed();
  }

  synchronized boolean isFlushed(int stream) {
    return streams[stream].isFlushed();
  }

  /** Delivers the frames of one read on each stream, for a group's driver. */
  synchronized void drive() {
    if (detour != null) {
      readBypass(detour, true);
      return;
    }
    driven = true;
    for (FrameStream stream : streams) {
      while (readFrame(stream) && stream.hasReadAhead()) {}
    }
  }

  /** Does all that can be done now, for the sentinel. */
  synchronized void serve() {
    for (FrameStream stream : streams) {
      while (readFrame(stream)) {}
    }
    if (detour != null) {
      serveBypass(detour);
    }
    if (flush() || !writable || detour != null) {
      channels.forEach(RemoteChannel::wake);
    }
  }

  private void serveBypass(Detour by) {
    readBypass(by, false);
    String failure = by.lastingFailure();
    if (failure != null && ending == null) {
      end(Loss.Kind.SILENCE, failure);
    }
  }

  private void readBypass(Detour by, boolean drives) {
    try {
      for (Frame frame = by.bypass.read(drives); frame != null; frame = by.bypass.read(false)) {
        dispatch(frame);
      }
      for (Frame frame = by.nextDue(); frame != null; frame = by.nextDue()) {
        dispatch(frame);
      }
    } catch (ProtocolException e) {
      end(Loss.Kind.SILENCE, e.toString());
    }
  }

  /** Sends a frame that means nothing by the bypass, if there is one, and asks for a receipt. */
  synchronized void probe() {
    if (detour != null) {
      send(node.pool.take(0).seal(Frame.Type.CREDIT, 0, 0, 0, 0, 0, 0));
      post(Frame.Type.QUERY, 0, new byte[0]);
    }
  }

  /** Returns whether the peer has confirmed all that took the bypass, or never will. */
  synchronized boolean isConfirmed() {
    return detour == null || ending != null || detour.isConfirmed();
  }

  /** Returns whether a driver has used it since the last call. */
  synchronized boolean wasDriven() {
    boolean was = driven;
    driven = false;
    return was;
  }

  private boolean readFrame(FrameStream stream) {
    try {
      Frame frame = stream.read();
      if (frame != null && (detour == null || !detour.holdsBack(frame))) {
        dispatch(frame);
      }
      return frame != null;
    } catch (ProtocolException e) {
      end(Loss.Kind.SILENCE, e.toString());
    } catch (IOException e) {
      stream.close();
      node.sentinel.rouse();
      if (++streamsEnded == streams.length) {
        if (detour != null) {
          readBypass(detour, false); // A farewell that was held back comes before the loss.
        }
        end(kindOf(e), saidGoodbye ? "it disconnected" : e.toString());
      }
    }
    return false;
  }

  /** Only the peer's kernel closes or resets a connection. A time-out may be a cut cable. */
  private Loss.Kind kindOf(IOException e) {
    if (saidGoodbye) {
      return Loss.Kind.GOODBYE;
    }
    return e instanceof EOFException || e.toString().contains("reset")
        ? Loss.Kind.CRASH
        : Loss.Kind.SILENCE;
  }

  private void dispatch(Frame frame) throws ProtocolException {
    Frame.Type type = frame.type();
    switch (type) {
      case COLLECTIVE, MESSAGE, CREDIT -> {
        boolean collective =
            type == Frame.Type.CREDIT ? frame.kind() == 0 : type == Frame.Type.COLLECTIVE;
        RemoteChannel channel = find(frame.group(), collective ? Lane.COLLECTIVES : Lane.MESSAGES);
        if (channel != null && channel.accept(frame)) {
          return;
        }
      }
      case SIGNAL -> node.deliverSignal(this, frame.group(), frame.copyPayload());
      case FAREWELL ->
          node.deliverFarewell(this, frame.group(), frame.sequence(), frame.copyPayload());
      case GOODBYE -> saidGoodbye = true;
      case QUERY -> post(Frame.Type.RECEIPT, 0, new byte[0], frame.tag());
      case RECEIPT -> Optional.ofNullable(detour).ifPresent(by -> by.confirm(frame.tag()));
      case WANT, GRANT -> throw new ProtocolException("a fabric's own frame came outside it");
    }
    node.pool.give(frame);
  }

  private @Nullable RemoteChannel find(long groupId, Lane lane) {
    for (int index = channels.size() - 1; index >= 0; index--) {
      RemoteChannel channel = channels.get(index);
      if (channel.group.id == groupId && channel.lane == lane) {
        return channel;
      }
    }
    RemoteGroup group = node.group(groupId);
    if (group == null) {
      return null;
    }
    channels.add(new RemoteChannel(group, this, lane, node.pool));
    return channels.getLast();
  }

  /** Returns the channel of a group that is open. */
  synchronized RemoteChannel channel(RemoteGroup group, Lane lane) {
    return requireNonNull(find(group.id, lane));
  }

  /** Drops the channels of a group that is closed. */
  synchronized void forget(RemoteGroup group) {
    for (Iterator<RemoteChannel> each = channels.iterator(); each.hasNext(); ) {
      RemoteChannel channel = each.next();
      if (channel.group.id == group.id) {
        channel.discard();
        each.remove();
      }
    }
  }

  /** Tells the peer that the end of the connection will be no crash. */
  synchronized void sayGoodbye() {
    if (wanted) {
      post(Frame.Type.GOODBYE, 0, new byte[0]);
    }
    if (!isConfirmed()) {
      post(Frame.Type.QUERY, 0, new byte[0]);
    }
  }

  /** Ends this side's output once all is sent, and returns whether the peer has ended its own. */
  synchronized boolean leave() {

    if (writable && isFlushed() && isConfirmed()) {
      writable = false;
      for (FrameStream stream : streams) {
        shutOutput(stream);
      }
    }
    return !wanted || ending != null;
  }

  private static void shutOutput(FrameStream stream) {
    Wire wire = stream.wire();
    try {
      if (wire != null) {
        wire.socket().shutdownOutput();
      }
    } catch (IOException alreadyBroken) {
      // Reading will find that out.
    }
  }

  synchronized void end(Loss.Kind kind, String detail) {
    if (ending == null) {
      ending = new Loss(kind, detail);
      node.deliverLoss(peer, ending);
    }
    stopWriting();
    for (FrameStream stream : streams) {
      stream.close();
    }
    channels.forEach(RemoteChannel::wake);
    node.sentinel.rouse();
  }
}
