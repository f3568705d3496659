package dev.tutti.transport.remote;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.net.Wire;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrameStreamTest {
  private final Arena arena = Arena.ofAuto();

  /** A connection that takes and gives a few bytes at a time, and often none. */
  private static final class Trickle implements Wire {
    final ByteBuffer pending = ByteBuffer.allocate(8 << 20);
    final Random random;
    int read;

    Trickle(Random random) {
      this.random = random;
    }

    private int share(int most) {
      return random.nextInt(3) == 0
          ? 0
          : Math.min(most, 1 + random.nextInt(1 << random.nextInt(17)));
    }

    @Override
    public int read(ByteBuffer into) {
      int bytes = share(Math.min(into.remaining(), pending.position() - read));
      into.put(pending.slice(read, bytes));
      read += bytes;
      return bytes;
    }

    @Override
    public int write(ByteBuffer from) {
      int bytes = share(from.remaining());
      pending.put(from.slice(from.position(), bytes));
      from.position(from.position() + bytes);
      return bytes;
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
    public void close() {}
  }

  @Test
  void framesSurviveShortReadsAndWrites() throws IOException {
    FramePool pool = new FramePool(arena);
    for (int seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      FrameStream stream = new FrameStream(pool);
      stream.attach(new Trickle(random));
      List<byte[]> payloads = fill(stream, pool, random);
      for (int index = 0; index < payloads.size(); ) {
        stream.flush();
        Frame frame = stream.read();
        if (frame != null) {
          assertThat(frame.copyPayload()).as("seed %d", seed).isEqualTo(payloads.get(index));
          assertThat(List.of(frame.group(), frame.tag())).containsExactly(-7L, (long) ~index);
          assertThat(List.of(frame.sequence(), frame.credit(), frame.kind()))
              .containsExactly(index, 99, index % 8);
          pool.give(frame);
          index++;
        }
      }
      assertThat(stream.isFlushed()).isTrue();
    }
  }

  private static List<byte[]> fill(FrameStream stream, FramePool pool, Random random) {
    List<byte[]> payloads = new ArrayList<>();
    for (int index = 0; index < 20; index++) {
      byte[] payload = new byte[random.nextInt(1 + (1 << random.nextInt(19)))];
      random.nextBytes(payload);
      Frame frame =
          pool.take(payload.length)
              .seal(Frame.Type.MESSAGE, -7, payload.length, index, 99, index % 8, ~index);
      frame.buffer.put(Frame.PAYLOAD_AT, payload);
      stream.add(frame);
      payloads.add(payload);
    }
    return payloads;
  }

  @Test
  void damagedBytesGiveFramesWithinBoundsOrAProtocolError() throws IOException {
    FramePool pool = new FramePool(arena);
    int refusals = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      Trickle wire = new Trickle(random);
      FrameStream stream = new FrameStream(pool);
      stream.attach(wire);
      fill(stream, pool, random);
      while (!stream.isFlushed()) {
        stream.flush();
      }
      wire.pending.put(random.nextInt(Frame.HEADER_BYTES), (byte) random.nextInt());
      try {
        while (wire.read < wire.pending.position()) {
          Frame frame = stream.read();
          if (frame != null) {
            assertThat(frame.bytes()).as("seed %d", seed).isBetween(0, frame.capacity());
            assertThat(frame.type()).isNotNull();
            pool.give(frame);
          }
        }
      } catch (ProtocolException refused) {
        refusals++;
      }
    }
    assertThat(refusals).isBetween(30, 100);
  }
}
