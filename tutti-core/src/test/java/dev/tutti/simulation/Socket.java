package dev.tutti.simulation;

import dev.tutti.net.Wire;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;

/** One end of a connection that is slow, holds little, and reads and writes short. */
final class Socket implements Wire {
  /** Bytes on their way, or with null the end of them. */
  private record Segment(ByteBuffer bytes, long arrivalNanos) {}

  private final Machine owner;
  private final World world;
  private final Socket other;
  private final Queue<Segment> inbound = new ArrayDeque<>();
  private int inboundBytes;
  private long lastArrivalNanos;
  private boolean awaitsRoom;
  private boolean closed;

  Socket(Machine owner, Machine peer) {
    this.owner = owner;
    world = owner.world;
    other = new Socket(peer, this);
  }

  private Socket(Machine owner, Socket other) {
    this.owner = owner;
    this.other = other;
    world = owner.world;
  }

  Socket otherEnd() {
    return other;
  }

  private int shorten(int bytes) {
    return bytes > 1 && world.scheduler.random.nextInt(4) == 0
        ? world.scheduler.random.nextInt(1, bytes)
        : bytes;
  }

  @Override
  public int write(ByteBuffer source) {
    int room = world.scenario.socketBytes - other.inboundBytes;
    int count = shorten(Math.min(source.remaining(), room));
    if (count > 0) {
      ByteBuffer bytes = ByteBuffer.allocate(count).put(0, source, source.position(), count);
      source.position(source.position() + count);
      other.inboundBytes += count;
      transmit(bytes);
    }
    if (source.hasRemaining()) {
      world.mark("short write");
      awaitsRoom = true;
    }
    return count;
  }

  private void transmit(ByteBuffer bytes) {
    other.lastArrivalNanos =
        Math.max(other.lastArrivalNanos, world.arrivalNanos(owner, other.owner));
    other.inbound.add(new Segment(bytes, other.lastArrivalNanos));
    world.scheduler.at(other.lastArrivalNanos, other.owner.node::rouse);
  }

  @Override
  public int read(ByteBuffer target) {
    Segment oldest = inbound.peek();
    if (oldest == null || oldest.arrivalNanos() > world.scheduler.now()) {
      return 0;
    }
    ByteBuffer bytes = oldest.bytes();
    if (bytes == null) {
      return -1;
    }
    int count = shorten(Math.min(bytes.remaining(), target.remaining()));
    target.put(bytes.slice(bytes.position(), count));
    if (!bytes.position(bytes.position() + count).hasRemaining()) {
      inbound.remove();
    }
    inboundBytes -= count;
    if (other.awaitsRoom) {
      other.awaitsRoom = false;
      other.owner.node.rouse();
    }
    // Like a selector, it goes on reporting a socket that may have more.
    if (!inbound.isEmpty() && inbound.peek().arrivalNanos() <= world.scheduler.now()) {
      owner.node.rouse();
    }
    return count;
  }

  @Override
  public boolean flush() {
    return true;
  }

  @Override
  public SocketChannel socket() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      transmit(null);
    }
  }
}
