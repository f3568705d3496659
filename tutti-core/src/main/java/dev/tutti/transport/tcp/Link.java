package dev.tutti.transport.tcp;

import static java.util.Objects.requireNonNull;

import dev.tutti.net.Wire;
import dev.tutti.transport.Lane;
import dev.tutti.transport.tcp.TcpGroup.Loss;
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
 * <p>Its lock guards its streams and its channels' shared state. Nothing waits while holding it.
 */
final class Link {
  /** Shorter frames all take the first stream, where they need no sorting. */
  private static final int MIN_STRIPED_BYTES = 16 << 10;

  final int peer;

  private final TcpNode node;
  private final FrameStream[] streams;
  private final List<TcpChannel> channels = new ArrayList<>();
  private int nextStripe;
  private int streamsEnded;
  private boolean writable = true;
  private boolean saidGoodbye;
  private boolean wanted;
  private volatile @Nullable Loss ending;

  /** Whether a group's driver has used it since the sentinel last looked. */
  private boolean driven;

  Link(TcpNode node, int peer, int streamCount) {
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

  /** Sends a frame now if it can, and returns whether nothing is left waiting. */
  synchronized boolean send(Frame frame) {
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
    int copies = type == Frame.Type.SIGNAL ? 1 : streams.length;
    for (int stream = 0; stream < copies; stream++) {
      Frame frame =
          node.pool.take(payload.length).seal(type, group, payload.length, stream, 0, 0, 0);
      frame.buffer.put(Frame.PAYLOAD_AT, payload);
      if (!send(stream, frame)) {
        node.sentinel.rouse();
      }
    }
  }

  /** Writes what it can, and returns whether that was anything. */
  synchronized boolean flush() {
    boolean wrote = false;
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
    return true;
  }

  synchronized boolean isFlushed(int stream) {
    return streams[stream].isFlushed();
  }

  /** Delivers the frames of one read on each stream, for a group's driver. */
  synchronized void drive() {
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
    if (flush() || !writable) {
      channels.forEach(TcpChannel::wake);
    }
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
      if (frame != null) {
        dispatch(frame);
      }
      return frame != null;
    } catch (ProtocolException e) {
      end(Loss.Kind.SILENCE, e.toString());
    } catch (IOException e) {
      stream.close();
      node.sentinel.rouse();
      if (++streamsEnded == streams.length) {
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
        TcpChannel channel = find(frame.group(), collective ? Lane.COLLECTIVES : Lane.MESSAGES);
        if (channel != null && channel.accept(frame)) {
          return;
        }
      }
      case SIGNAL -> node.deliverSignal(this, frame.group(), frame.copyPayload());
      case FAREWELL ->
          node.deliverFarewell(this, frame.group(), frame.sequence(), frame.copyPayload());
      case GOODBYE -> saidGoodbye = true;
    }
    node.pool.give(frame);
  }

  private @Nullable TcpChannel find(long groupId, Lane lane) {
    for (int index = channels.size() - 1; index >= 0; index--) {
      TcpChannel channel = channels.get(index);
      if (channel.group.id == groupId && channel.lane == lane) {
        return channel;
      }
    }
    TcpGroup group = node.group(groupId);
    if (group == null) {
      return null;
    }
    channels.add(new TcpChannel(group, this, lane, node.pool));
    return channels.getLast();
  }

  /** Returns the channel of a group that is open. */
  synchronized TcpChannel channel(TcpGroup group, Lane lane) {
    return requireNonNull(find(group.id, lane));
  }

  /** Drops the channels of a group that is closed. */
  synchronized void forget(TcpGroup group) {
    for (Iterator<TcpChannel> each = channels.iterator(); each.hasNext(); ) {
      TcpChannel channel = each.next();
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
  }

  /** Ends this side's output once all is sent, and returns whether the peer has ended its own. */
  synchronized boolean leave() {

    if (writable && isFlushed()) {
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
    channels.forEach(TcpChannel::wake);
    node.sentinel.rouse();
  }
}
