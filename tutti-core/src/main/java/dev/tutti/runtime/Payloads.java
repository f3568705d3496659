package dev.tutti.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.engine.CollectiveCalls.Sequence;
import dev.tutti.engine.CollectiveCalls.Spec;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The calls whose receivers do not know the sizes: the sizes go first, and then the bytes. */
final class Payloads {
  private Payloads() {}

  static Sequence<byte[]> broadcast(byte @Nullable [] payload, int root, int rank) {
    byte[][] bytes = {rank == root ? present(payload, "broadcastBytes", rank) : new byte[0]};
    int[] size = {bytes[0].length};
    return new Sequence<>(
        Purpose.PAYLOAD,
        broadcast(Span.of(size), root),
        () -> {
          bytes[0] = Arrays.copyOf(bytes[0], size[0]);
          return broadcast(Span.of(bytes[0]), root);
        },
        () -> bytes[0]);
  }

  private static Spec broadcast(Span data, int root) {
    return new Spec(Collective.BROADCAST, data, data, null, root, null, null);
  }

  static Sequence<byte[][]> allGather(byte @Nullable [] payload, int rank, int ranks) {
    Span own = Span.of(present(payload, "allGatherBytes", rank));
    long[] sizes = new long[ranks];
    MemorySegment[] all = new MemorySegment[1];
    return new Sequence<>(
        Purpose.PAYLOAD,
        new Spec(
            Collective.ALL_GATHER,
            Span.of(new long[] {own.count()}),
            Span.of(sizes),
            null,
            0,
            null,
            null),
        () -> {
          // Longs, because the payloads together may be more than a byte array holds.
          long longs = Math.ceilDiv(Arrays.stream(sizes).sum(), Long.BYTES);
          all[0] = MemorySegment.ofArray(new long[Math.toIntExact(longs)]);
          return new Spec(
              Collective.ALL_GATHER_V, own, Span.of(all[0], DataType.INT8), null, 0, null, sizes);
        },
        () -> cut(all[0], sizes));
  }

  private static byte[][] cut(MemorySegment all, long[] sizes) {
    byte[][] payloads = new byte[sizes.length][];
    long at = 0;
    for (int rank = 0; rank < sizes.length; rank++) {
      payloads[rank] = all.asSlice(at, sizes[rank]).toArray(JAVA_BYTE);
      at += sizes[rank];
    }
    return payloads;
  }

  private static byte[] present(byte @Nullable [] payload, String method, int rank) {
    if (payload == null) {
      throw new IllegalArgumentException(method + " on rank " + rank + ": payload is null");
    }
    return payload;
  }
}
