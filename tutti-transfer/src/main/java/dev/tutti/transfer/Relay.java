package dev.tutti.transfer;

import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** The host memory through which a guest's frames reach this agent's device regions. */
final class Relay {
  private static final int CHUNK_BYTES = StreamRoute.MAX_PIECE_BYTES;

  /** A guest's window of reads takes about half of this, however they are sized. */
  private static final int MAX_CHUNKS = 4 * StreamRoute.WINDOW_BYTES / CHUNK_BYTES;

  /** Memory for answers, which is free again once the last that was cut from it has been sent. */
  private static final class Chunk {
    final ByteBuffer memory = ByteBuffer.allocateDirect(CHUNK_BYTES);
    ByteBuffer last = memory.slice(0, 0);
  }

  private final Devices devices;
  private final ByteBuffer arriving = ByteBuffer.allocateDirect(CHUNK_BYTES);
  private final Deque<Chunk> chunks = new ArrayDeque<>();

  Relay(Devices devices) {
    this.devices = devices;
  }

  /** Returns the place for the data of a frame that is to be {@link #upload}ed. */
  ByteBuffer inlet(Frame frame) {
    return arriving.slice(0, frame.bytes());
  }

  void upload(LocalRegion region, Frame frame) {
    devices.copy(region, MemorySegment.ofBuffer(inlet(frame)), block(region, frame));
  }

  /** Returns a copy of a block, which lasts until it has been read to its end. */
  ByteBuffer download(LocalRegion region, Frame frame) throws ProtocolException {
    Chunk chunk = chunkFor(frame.bytes());
    ByteBuffer copy = chunk.memory.slice(chunk.memory.position(), frame.bytes());
    devices.copy(region, block(region, frame), MemorySegment.ofBuffer(copy));
    chunk.memory.position(chunk.memory.position() + frame.bytes());
    chunk.last = copy;
    return copy;
  }

  private Chunk chunkFor(int bytes) throws ProtocolException {
    if (chunks.isEmpty() || chunks.getLast().memory.remaining() < bytes) {
      boolean reusable = !chunks.isEmpty() && !chunks.getFirst().last.hasRemaining();
      if (!reusable && chunks.size() == MAX_CHUNKS) {
        throw new ProtocolException("it went beyond its window");
      }
      chunks.add(reusable ? chunks.remove() : new Chunk());
      chunks.getLast().memory.clear();
    }
    return chunks.getLast();
  }

  private static MemorySegment block(LocalRegion region, Frame frame) {
    return region.memory().asSlice(frame.offset(), frame.bytes());
  }
}
