package dev.tutti.runtime;

import dev.tutti.Span;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.control.CallLog;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A rendezvous of some of a group's ranks, over its messages, so the others take no part. Each
 * round a rank doubles the payloads that it holds, as in Bruck's all-gather.
 */
final class Caucus implements Rendezvous {
  private final Group parent;
  private final int[] ranks;
  private final int rank;
  private final long timeoutNanos;

  /** A hash of the members, which shows up ranks that were given different lists. */
  private final long identity;

  Caucus(Group parent, int[] ranks, long timeoutNanos) {
    this.parent = parent;
    this.ranks = ranks;
    this.timeoutNanos = timeoutNanos;
    rank = Arrays.stream(ranks).boxed().toList().indexOf(parent.rank);
    identity = Arrays.stream(ranks).asLongStream().reduce(0, CallLog::fold);
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return ranks.length;
  }

  @Override
  public List<byte[]> allGather(byte[] payload) {
    List<byte[]> held = new ArrayList<>(List.of(payload));
    while (held.size() < size()) {
      int to = ranks[Math.floorMod(rank - held.size(), size())];
      int from = ranks[(rank + held.size()) % size()];
      byte[] packed = pack(held.subList(0, Math.min(held.size(), size() - held.size())));
      for (ByteBuffer got = ByteBuffer.wrap(swap(packed, to, from)); got.hasRemaining(); ) {
        held.add(new byte[got.getInt()]);
        got.get(held.getLast());
      }
    }
    Collections.rotate(held, rank);
    return held;
  }

  private static byte[] pack(List<byte[]> payloads) {
    ByteBuffer packed =
        ByteBuffer.allocate(payloads.stream().mapToInt(each -> Integer.BYTES + each.length).sum());
    payloads.forEach(each -> packed.putInt(each.length).put(each));
    return packed.array();
  }

  private byte[] swap(byte[] packed, int to, int from) {
    long[] theirs = new long[2];
    parent.messages.sendReceivePrivately(
        Span.of(new long[] {identity, packed.length}), to, Span.of(theirs), from, timeoutNanos);
    if (theirs[0] != identity) {
      throw parent.engine.failOverMismatch(
          "%s formed a subgroup of %s, but %s gave another list. All members must give the same ranks in the same order."
              .formatted(parent.name(parent.rank), Arrays.toString(ranks), parent.name(from)));
    }
    byte[] got = new byte[(int) theirs[1]];
    parent.messages.sendReceivePrivately(Span.of(packed), to, Span.of(got), from, timeoutNanos);
    return got;
  }
}
