package dev.tutti.transport.shm;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Lane;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One rank's channels in a region that a host's ranks have all mapped.
 *
 * <pre>
 *   | a doorbell for each rank | collective channels, one for each pair | message channels |
 * </pre>
 */
public final class SharedLinks {
  private final MemorySegment region;
  private final int rank;
  private final int ranks;
  private final Arena arena;
  private final Doorbell[] doorbells;
  private final @Nullable Channel[] channels;

  /**
   * Views a region of {@link #bytes} bytes.
   *
   * @param futex whether all its ranks have Linux's calls
   * @param arena the source of this rank's private memory
   */
  public SharedLinks(MemorySegment region, int rank, int ranks, boolean futex, Arena arena) {
    this.region = region;
    this.rank = rank;
    this.ranks = ranks;
    this.arena = arena;
    channels = new Channel[Lane.values().length * ranks];
    doorbells = new Doorbell[ranks];
    for (int each = 0; each < ranks; each++) {
      doorbells[each] = new Doorbell(region.asSlice((long) each * Doorbell.BYTES), futex);
    }
  }

  /** Returns the size of the region for a number of ranks. */
  public static long bytes(int ranks) {
    return laneAt(Lane.MESSAGES, ranks) + laneBytes(Lane.MESSAGES, ranks);
  }

  private static long laneAt(Lane lane, int ranks) {
    long first = (long) ranks * Doorbell.BYTES;
    return lane == Lane.COLLECTIVES ? first : first + laneBytes(Lane.COLLECTIVES, ranks);
  }

  private static long laneBytes(Lane lane, int ranks) {
    return pairsBelow(ranks) * SlotChannel.bytes(Geometry.of(lane, ranks), 2);
  }

  private static long pairsBelow(long rank) {
    return rank * (rank - 1) / 2;
  }

  public Channel channel(Lane lane, int peer) {
    int index = lane.ordinal() * ranks + peer;
    Channel channel = channels[index];
    if (channel == null) {
      channel = open(lane, peer);
      channels[index] = channel;
    }
    return channel;
  }

  private Channel open(Lane lane, int peer) {
    Geometry geometry = Geometry.of(lane, ranks);
    if (peer == rank) {
      MemorySegment own = arena.allocate(SlotChannel.bytes(geometry, 1), Doorbell.BYTES);
      return new SlotChannel(own, geometry, 0, 0, doorbell());
    }
    long bytes = SlotChannel.bytes(geometry, 2);
    long pair = pairsBelow(Math.max(rank, peer)) + Math.min(rank, peer);
    int side = rank < peer ? 0 : 1;
    MemorySegment memory = region.asSlice(laneAt(lane, ranks) + pair * bytes, bytes);
    return new SlotChannel(memory, geometry, side, 1 - side, doorbells[peer]);
  }

  /** Returns the longest message among a number of ranks. */
  public static int slotBytes(Lane lane, int ranks) {
    return Geometry.of(lane, ranks).slotBytes();
  }

  public Doorbell doorbell() {
    return doorbells[rank];
  }

  /** Wakes every rank, to look at something other than a channel. */
  public void ringAll() {
    for (Doorbell doorbell : doorbells) {
      doorbell.ring();
    }
  }
}
