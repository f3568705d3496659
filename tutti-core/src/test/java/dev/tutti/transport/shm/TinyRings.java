package dev.tutti.transport.shm;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import java.lang.foreign.MemorySegment;

/** Makes the real channels in sizes that a few short messages fill, for tests elsewhere. */
public record TinyRings(int slots, int slotBytes) {
  /** Returns the memory that a pair of ranks needs. */
  public long bytes() {
    return SlotChannel.bytes(new Geometry(slots, slotBytes), 2);
  }

  /** Makes a rank's end. */
  public Channel end(MemorySegment memory, int rank, int peer, Doorbell peerDoorbell) {
    return new SlotChannel(
        memory,
        new Geometry(slots, slotBytes),
        rank > peer ? 1 : 0,
        peer > rank ? 1 : 0,
        peerDoorbell);
  }
}
