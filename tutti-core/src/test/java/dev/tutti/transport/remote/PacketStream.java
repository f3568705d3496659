package dev.tutti.transport.remote;

import dev.tutti.net.Wire;
import dev.tutti.simulation.Packet;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.util.function.Function;

/** Gives the simulator the real framing. */
public final class PacketStream {
  private final FramePool pool;
  private final FrameStream stream;

  private PacketStream(FramePool pool, Wire wire) {
    this.pool = pool;
    stream = new FrameStream(pool);
    stream.attach(wire);
  }

  /** Returns what makes the streams of one process. */
  public static Function<Wire, PacketStream> sharingFrames(Arena arena) {
    FramePool pool = new FramePool(arena);
    return wire -> new PacketStream(pool, wire);
  }

  public void add(Packet packet) {
    byte[] payload = packet.payload();
    Frame.Type type = Frame.Type.valueOf(packet.type().name());
    Frame frame = pool.take(payload.length);
    frame.seal(type, packet.group(), payload.length, 0, 0, packet.kind(), packet.tag());
    frame.buffer.put(Frame.PAYLOAD_AT, payload);
    stream.add(frame);
  }

  public void flush() {
    try {
      stream.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isFlushed() {
    return stream.isFlushed();
  }

  /** Returns the next packet, or null if it has not all come. */
  public Packet read() throws IOException {
    Frame frame = stream.read();
    if (frame == null) {
      return null;
    }
    Packet.Type type = Packet.Type.valueOf(frame.type().name());
    Packet packet = new Packet(type, frame.group(), frame.kind(), frame.tag(), frame.copyPayload());
    pool.give(frame);
    return packet;
  }
}
