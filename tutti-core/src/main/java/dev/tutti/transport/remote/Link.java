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
import org.jspecify.annotations.Nullable;

/**
 * All traffic with one peer, for every group, over one or more streams. Credits leave room for
 * every frame that can come, so whoever reads delivers to all channels and none blocks another.
 *
 * <p>Control frames take the streams, and channels' frames its {@link Carrier}.
 *
 * <p>Its lock guards its streams, its carrier and its channels' shared state. Nothing waits while
 * holding it.
 */
final class Link {
  final int peer;

  private final RemoteNode node;
  private final FrameStream[] streams;
  private final Carrier carrier;
  private final List<RemoteChannel> channels = new ArrayList<>();
  private int streamsEnded;
  private boolean writable = true;
  private boolean saidGoodbye;
  private boolean wanted;
  private volatile @Nullable Loss ending;

  /** Whether a group's driver has used it since the sentinel last looked. */
  private boolean driven;

  Link(RemoteNode node, int peer, int streamCount, @Nullable Bypass bypass) {
    this.node = node;
    this.peer = peer;
    streams = new FrameStream[streamCount];
    Arrays.setAll(streams, _ -> new FrameStream(node.pool));
    carrier =
        bypass == null
            ? new StreamCarrier(this, streamCount)
            : new FabricCarrier(this, bypass, node.pool);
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

  /** Returns whether it could be written but is not yet connected. The caller holds the lock. */
  boolean lacksConnection() {
    return streams[0].wire() == null && writable;
  }

  /** Returns whether it takes channels' frames yet. The caller holds the lock. */
  boolean takesFrames() {
    return carrier.takesFrames();
  }

  synchronized boolean isWanted() {
    return wanted;
  }

  /** Sends a channel's frame now if it can, and returns whether nothing is left waiting. */
  synchronized boolean send(Frame frame) {
    return writable ? carrier.send(frame) : drop(frame);
  }

  /** As {@link #send}, on a stream. The caller holds the lock. */
  boolean write(int stream, Frame frame) {
    if (!writable) {
      return drop(frame);
    }
    connect();
    streams[stream].add(frame);
    flush();
    return isFlushed();
  }

  private boolean drop(Frame frame) {
    node.pool.give(frame);
    return true;
  }

  /**
   * Sends a frame that is not a channel's, from any thread, and leaves the rest to the sentinel.
   */
  synchronized void post(Frame.Type type, long group, byte[] payload) {
    post(type, group, payload, carrier.overtakable());
  }

  private void post(Frame.Type type, long group, byte[] payload, long tag) {
    int copies = type == Frame.Type.SIGNAL ? 1 : streams.length;
    for (int stream = 0; stream < copies; stream++) {
      Frame frame =
          node.pool.take(payload.length).seal(type, group, payload.length, stream, 0, 0, tag);
      frame.buffer.put(Frame.PAYLOAD_AT, payload);
      if (!write(stream, frame)) {
        node.sentinel.rouse();
      }
    }
  }

  /** Writes what it can, and returns whether that was anything. */
  synchronized boolean flush() {
    boolean wrote = carrier.flush();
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
    carrier.discardBacklog();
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
    return carrier.isFlushed();
  }

  synchronized boolean isFlushed(int stream) {
    return streams[stream].isFlushed();
  }

  /** Delivers what one read brings, for a group's driver. */
  synchronized void drive() {
    carrier.drive();
  }

  /** Delivers the frames of one read on each stream. The caller holds the lock. */
  void driveStreams() {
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
    boolean stirred = carrier.serve();
    if (flush() || !writable || stirred) {
      channels.forEach(RemoteChannel::wake);
    }
  }

  /** Starts to find out whether its carrier reaches the peer, which {@link #isConfirmed} tells. */
  synchronized void probe() {
    carrier.probe();
  }

  /** Asks the peer to confirm what its carrier has sent. */
  void askForReceipt() {
    post(Frame.Type.QUERY, 0, new byte[0]);
  }

  /** Returns whether the peer has confirmed all that needs it, or never will. */
  synchronized boolean isConfirmed() {
    return ending != null || carrier.isConfirmed();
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
      if (frame != null && !carrier.holdsBack(frame)) {
        dispatch(frame);
      }
      return frame != null;
    } catch (ProtocolException e) {
      end(Loss.Kind.SILENCE, e.toString());
    } catch (IOException e) {
      stream.close();
      node.sentinel.rouse();
      if (++streamsEnded == streams.length) {
        carrier.catchUp(); // A farewell that was held back comes before the loss.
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

  /** Acts on a frame that has come. The caller holds the lock. */
  void dispatch(Frame frame) throws ProtocolException {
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
      case RECEIPT -> carrier.confirm(frame.tag());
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
      askForReceipt();
    }
  }

  /** Ends this side's output once all is sent, and returns whether the peer has ended its own. */
  synchronized boolean leave() {
    if (writable && isFlushed() && isConfirmed()) {
      writable = false;
      for (FrameStream stream : streams) {
        stream.shutOutput();
      }
    }
    return !wanted || ending != null;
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
