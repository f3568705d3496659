package dev.tutti.transport.remote;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Frame;
import dev.tutti.transport.Lane;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** One group's share of a {@link RemoteNode}. Peers are named by their ranks in the job. */
public final class RemoteGroup implements AutoCloseable {
  /** What a group's control hears. It is called on the sentinel's thread. */
  public interface Listener {
    void onSignal(int peer, byte[] payload);

    /** Called after all of the peer's messages have come. No payload means it left long ago. */
    void onFarewell(int peer, byte[] payload);

    /** Called after all else from a peer, which need not be a member. */
    void onLoss(int peer);
  }

  /** Why a peer cannot be reached. */
  public record Loss(Kind kind, String detail) {
    /** What is known of its process. */
    public enum Kind {
      /** It was connected, and ended without a word. */
      CRASH,
      GOODBYE,
      /** Nothing: the network may be at fault. */
      SILENCE
    }
  }

  final long id;
  final Doorbell doorbell;
  final Listener listener;

  /** The streams on which each peer's farewell has come. Only the sentinel uses it. */
  final Map<Integer, BitSet> farewells = new HashMap<>();

  private final RemoteNode node;
  private final ToIntFunction<Lane> slotBytes;
  private final List<RemoteChannel> unflushed = new ArrayList<>();

  RemoteGroup(
      RemoteNode node,
      long id,
      ToIntFunction<Lane> slotBytes,
      Doorbell doorbell,
      Listener listener) {
    this.node = node;
    this.id = id;
    this.slotBytes = slotBytes;
    this.doorbell = doorbell;
    this.listener = listener;
  }

  int slotBytes(Lane lane) {
    return slotBytes.applyAsInt(lane);
  }

  /** Returns a channel. Nothing is connected until one side sends. */
  public Channel channel(Lane lane, int peer) {
    return node.link(peer).channel(this, lane);
  }

  void flushLater(RemoteChannel channel) {
    if (!channel.listed) {
      channel.listed = true;
      unflushed.add(channel);
    }
  }

  /** Writes what the sockets had no room for, and returns whether that got anywhere. */
  public boolean flush() {
    boolean moved = false;
    for (int index = unflushed.size() - 1; index >= 0; index--) {
      RemoteChannel channel = unflushed.get(index);
      moved |= channel.link.flush();
      if (channel.link.isFlushed()) {
        channel.listed = false;
        unflushed.set(index, unflushed.getLast());
        unflushed.removeLast();
        moved = true;
      }
    }
    return moved;
  }

  /** Returns a peer whose messages have not all reached the kernel, or -1. */
  public int unflushedPeer() {
    return unflushed.isEmpty() ? -1 : unflushed.getFirst().link.peer;
  }

  /** Has the sentinel finish what {@link #flush} has not. */
  public void handOver() {
    for (int index = 0; index < unflushed.size(); index++) {
      node.sentinel.takeOver(unflushed.get(index).link);
    }
  }

  /** Says that this group's driver is going to sleep, or has woken. */
  public void setAsleep(boolean asleep) {
    node.sentinel.countSleeper(asleep);
  }

  /** Has the sentinel watch every link now, and not only once it finds them idle. */
  public void listenInBackground() {
    node.sentinel.takeOverAll();
  }

  /** Starts to connect, without waiting. */
  public void connect(int peer) {
    node.link(peer).connect();
  }

  public boolean isConnected(int peer) {
    Link link = node.existingLink(peer);
    return link != null && link.isConnected();
  }

  public @Nullable Loss loss(int peer) {
    return node.loss(peer);
  }

  /** Sends a few bytes to a peer's {@link Listener}, from any thread. They need no credit. */
  public void signal(int peer, byte[] payload) {
    node.link(peer).post(Frame.Type.SIGNAL, id, payload);
  }

  public void sayFarewell(int peer, byte[] payload) {
    node.link(peer).post(Frame.Type.FAREWELL, id, payload);
  }

  /** After this returns, neither its doorbell nor its listener is touched. */
  @Override
  public void close() {
    node.forget(this);
  }
}
