package dev.tutti.transport.shm;

import dev.tutti.transport.Lane;

/**
 * The size of one lane's channels.
 *
 * @param slots how many slots each end of a channel starts with
 */
record Geometry(int slots, int slotBytes) {
  /** Four messages under way, and the slot that the last of them names for the next. */
  private static final int MIN_RESERVE = 5;

  /** Slots beyond the reserve change hands, which was up to four times as fast as lending them. */
  private static final int MIN_SLOTS = MIN_RESERVE + 3;

  private static final int MAX_SLOTS = 12;
  private static final int MIN_SLOT_BYTES = 1 << 10;
  private static final int MAX_SLOT_BYTES = 64 << 10;

  /** Below this size, fewer and larger slots move data faster than more and smaller ones. */
  private static final int EFFICIENT_SLOT_BYTES = 32 << 10;

  /** Shares a fixed budget among a rank's peers, so that its memory does not grow with the job. */
  static Geometry of(Lane lane, int ranks) {
    int budgetBytes = lane == Lane.COLLECTIVES ? 1280 << 10 : 512 << 10;
    int peerBytes = budgetBytes / Math.max(1, ranks - 1);

    int slots = Math.clamp(peerBytes / EFFICIENT_SLOT_BYTES, MIN_SLOTS, MAX_SLOTS);
    int slotBytes = Math.clamp(peerBytes / slots, MIN_SLOT_BYTES, MAX_SLOT_BYTES);
    return new Geometry(slots, slotBytes & -MIN_SLOT_BYTES);
  }

  /** Returns the fewest slots that an end keeps, however one-sided the traffic. */
  int reserve() {
    return Math.max(MIN_RESERVE, slots - 4);
  }
}
