package dev.tutti.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds a channel's two ends against two plain queues, in random interleavings. */
class SlotChannelTest {
  private static final int[] SIZES = {0, 1, 8, 48, 49, 2048, 2049, 3072};

  @SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
  private record Message(byte[] payload, int kind, long tag) {}

  /** The messages from one end to another. */
  private record Direction(Channel from, Channel to, Queue<Message> unreleased, Random random) {
    /** Takes a slot, and sometimes leaves it claimed while other things happen. */
    void send() {
      byte[] payload = new byte[SIZES[random.nextInt(SIZES.length)]];
      long at = from.claim(payload.length);
      if (at == Channel.NONE) {
        assertThat(unreleased.size()).as("messages that fit").isGreaterThanOrEqualTo(3);
      } else if (random.nextInt(8) > 0) {
        random.nextBytes(payload);
        MemorySegment.copy(payload, 0, from.outbound(), JAVA_BYTE, at, payload.length);
        Message message = new Message(payload, random.nextInt(Channel.KINDS), random.nextLong());
        from.commit(message.kind(), message.tag());
        unreleased.add(message);
      }
    }

    /** Reads a message, and sometimes keeps it while other things happen. */
    void receive() {
      long at = to.poll(0);
      Message oldest = unreleased.peek();
      assertThat(at != Channel.NONE).as("a message is found").isEqualTo(oldest != null);
      if (oldest != null) {
        byte[] payload = to.inbound().asSlice(at, oldest.payload().length).toArray(JAVA_BYTE);
        assertThat(payload).isEqualTo(oldest.payload());
        assertThat(to.kind()).isEqualTo(oldest.kind());
        assertThat(to.tag()).isEqualTo(oldest.tag());
        if (random.nextInt(8) > 0) {
          to.release();
          unreleased.remove();
        }
      }
    }
  }

  @ParameterizedTest(name = "{0} slots, {1} ends, seed {2}")
  @CsvSource({"4,2,1", "5,2,2", "8,2,3", "12,2,4", "12,2,5", "4,1,6", "12,1,7"})
  void behavesAsABoundedQueueEachWay(int slots, int ends, long seed) {
    Random random = new Random(seed);
    Geometry geometry = new Geometry(slots, 3072);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(SlotChannel.bytes(geometry, ends), 128);
      Doorbell bell = new Doorbell(arena.allocate(Doorbell.BYTES, 128), false);
      Channel first = new SlotChannel(memory, geometry, 0, ends - 1, bell);
      Channel second = ends == 1 ? first : new SlotChannel(memory, geometry, 1, 0, bell);
      Direction out = new Direction(first, second, new ArrayDeque<>(), random);
      Direction back = ends == 1 ? out : new Direction(second, first, new ArrayDeque<>(), random);
      Runnable[] moves = {out::send, out::receive, back::send, back::receive};
      // Each phase allows only some moves, which makes for long one-sided runs.
      for (int phase = 0; phase < 400; phase++) {
        int allowed = random.nextInt(1 << moves.length);
        for (int left = random.nextInt(500); left > 0; left--) {
          int move = random.nextInt(moves.length);
          if ((allowed >> move & 1) != 0) {
            moves[move].run();
          }
        }
      }
    }
  }
}
