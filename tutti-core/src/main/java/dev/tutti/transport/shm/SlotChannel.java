package dev.tutti.transport.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tutti.os.Native;
import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * One end of a channel whose slots change hands. A receiver keeps the slot that it has just read
 * and sends in it, so the slot's lines are already in its cache and no acknowledgement is needed.
 *
 * <pre>
 *   channel:  | returns of side 0 | returns of side 1 | slot 0 | slot 1 | ...
 *   slot:     | header | tag | up to 48 bytes | a longer payload, from the next line on |
 *   header:   | sequence 48 | side 1 | gifts taken 5 | next slot 5 | gift 1 | inline 1 | kind 3 |
 * </pre>
 *
 * <p>Only a slot's owner changes it. The header is stored last, with release, and polled with
 * acquire. Sequence and side do not repeat, so an old header is never taken for a new one.
 *
 * <p>A header says in which two slots the sender's next message may come: the one that it names, or
 * the <em>echo</em>, which is the slot of the next gift that the sender releases. Ranks that take
 * turns always use the echo, and then a message costs one transfer of a cache line, not two.
 *
 * <p>A sender that is down to its reserve lends slots instead of giving them. The receiver returns
 * one by flipping its bit in its own returns word, with release.
 */
final class SlotChannel extends Channel {
  private static final int LINE_PAIR_BYTES = 128;
  private static final int FIRST_SLOT_AT = 2 * LINE_PAIR_BYTES;
  private static final int TAG_AT = 8;
  private static final int INLINE_AT = 16;
  private static final int PAYLOAD_AT = 64;

  private static final long INLINE = 1 << 3;
  private static final long GIFT = 1 << 4;
  private static final int NEXT_SHIFT = 5;
  private static final int TAKEN_SHIFT = 10;
  private static final int SIDE_SHIFT = 15;
  private static final long SEQUENCE_STEP = 2L << SIDE_SHIFT;

  /** Both ends together have fewer slots than this, and so fewer messages under way. */
  private static final int SLOTS = 32;

  private static final int NO_SLOT = -1;

  /** Longer messages gain nothing by an echo, and were slower with it between a Zen 5's dies. */
  private static final int MAX_ECHOED_BYTES = 2 << 10;

  /** About how long one look takes. */
  private static final int LOOK_NANOS = 16;

  /** A pause would delay a message from a near core, and spares the line of one from afar. */
  private static final int EAGER_LOOKS = 24;

  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private final MemorySegment memory;
  private final Doorbell peerDoorbell;
  private final int stride;
  private final int reserve;
  private final long ownReturnsAt;
  private final long peerReturnsAt;
  private final byte[] free = new byte[SLOTS];
  private int freeCount;
  private int owned;
  private long ownReturns;
  private long peerReturnsSeen;

  private long sendSequence;
  private int namedSlot;
  private int echoSlot = NO_SLOT;
  private boolean awaitsEcho = true;
  private int claimedSlot = NO_SLOT;
  private int claimedBytes;
  private int giftsSent;

  /**
   * The slots last given, by number. Lent ones are left out, since any number may go unanswered.
   */
  private final byte[] gifts = new byte[SLOTS];

  private long receiveSequence;
  private int giftsTaken;
  private int polledSlot;
  private long polledHeader;

  /** Never read. It keeps the compiler from dropping the load that fetches a line early. */
  @SuppressWarnings("UnusedVariable")
  private long lookedAhead;

  /** The header of the last message released, which says where to look for the next. */
  private long lastHeader;

  /** Makes one end. With equal sides, the channel loops back to itself. */
  SlotChannel(
      MemorySegment memory, Geometry geometry, int side, int peerSide, Doorbell peerDoorbell) {
    this.memory = memory;
    this.peerDoorbell = peerDoorbell;
    outbound = memory;
    inbound = memory;
    stride = geometry.slotBytes() + LINE_PAIR_BYTES;
    reserve = geometry.reserve();
    ownReturnsAt = (long) side * LINE_PAIR_BYTES;
    peerReturnsAt = (long) peerSide * LINE_PAIR_BYTES;
    owned = geometry.slots();
    sendSequence = SEQUENCE_STEP + ((long) side << SIDE_SHIFT);
    receiveSequence = SEQUENCE_STEP + ((long) peerSide << SIDE_SHIFT);
    namedSlot = side * owned;
    lastHeader = ((long) peerSide * owned) << NEXT_SHIFT;
    for (int slot = namedSlot + owned - 1; slot > namedSlot; slot--) {
      free[freeCount++] = (byte) slot;
    }
  }

  /** Returns the memory that a channel with the given number of ends takes. */
  static long bytes(Geometry geometry, int ends) {
    return FIRST_SLOT_AT
        + (long) ends * geometry.slots() * (geometry.slotBytes() + LINE_PAIR_BYTES);
  }

  @Override
  public long claim(int bytes) {
    if (claimedSlot == NO_SLOT) {
      if (echoSlot != NO_SLOT) {
        claimedSlot = echoSlot;
        echoSlot = NO_SLOT;
      } else if (freeCount > 0 || collectReturns()) {
        claimedSlot = namedSlot;
        namedSlot = free[--freeCount];
        awaitsEcho = false;
      } else {
        return NONE;
      }
    }
    claimedBytes = bytes;
    return payloadAt(claimedSlot, inlineFlag(bytes));
  }

  private static long inlineFlag(int bytes) {
    return bytes <= PAYLOAD_AT - INLINE_AT ? INLINE : 0;
  }

  @Override
  public void commit(int kind, long tag) {
    boolean gives = owned > reserve;
    long header =
        sendSequence
            | ((giftsTaken & (SLOTS - 1)) << TAKEN_SHIFT)
            | (namedSlot << NEXT_SHIFT)
            | (gives ? GIFT : 0)
            | inlineFlag(claimedBytes)
            | kind;
    MemorySegment slots = Native.cast(memory);
    long at = slotAt(claimedSlot);
    slots.set(JAVA_LONG_UNALIGNED, at + TAG_AT, tag);
    LONG.setRelease(slots, at, header);
    if (gives) {
      owned--;
      gifts[giftsSent++ & (SLOTS - 1)] = (byte) claimedSlot;
    }
    sendSequence += SEQUENCE_STEP;
    claimedSlot = NO_SLOT;
    awaitsEcho = claimedBytes <= MAX_ECHOED_BYTES;
    peerDoorbell.ring();
  }

  @Override
  public long poll(int patience) {
    MemorySegment slots = Native.cast(memory);
    int named = namedIn(lastHeader);
    int echoed = (int) (lastHeader >>> TAKEN_SHIFT) & (SLOTS - 1);
    int sentSince = (giftsSent - echoed) & (SLOTS - 1);
    int echo = sentSince == 0 ? named : gifts[echoed];
    // In an exchange of short messages this line is the next one written here. An atomic read
    // brings it ready for that, where a plain one would share it with the peer.
    boolean takesLine = sentSince == 2 && (lastHeader & INLINE) != 0;
    for (int left = patience; ; left -= LOOK_NANOS) {
      long header =
          takesLine
              ? (long) LONG.getAndAdd(slots, slotAt(echo), 0L)
              : (long) LONG.getAcquire(slots, slotAt(echo));
      if (isNext(header)) {
        return open(slots, echo, header);
      }
      header = (long) LONG.getAcquire(slots, slotAt(named));
      if (isNext(header)) {
        return open(slots, named, header);
      }
      if (left <= 0) {
        return NONE;
      }
      if (!takesLine && patience - left >= EAGER_LOOKS * LOOK_NANOS) {
        Thread.onSpinWait();
      }
    }
  }

  private static int namedIn(long header) {
    return (int) (header >>> NEXT_SHIFT) & (SLOTS - 1);
  }

  private boolean isNext(long header) {
    return (header ^ receiveSequence) >>> SIDE_SHIFT == 0;
  }

  private long open(MemorySegment slots, int slot, long header) {
    polledSlot = slot;
    polledHeader = header;
    kind = (int) header & (KINDS - 1);
    tag = slots.get(JAVA_LONG_UNALIGNED, slotAt(slot) + TAG_AT);
    if ((header & GIFT) == 0) {
      // A peer that lends is running ahead, so its next line can be on its way here meanwhile.
      lookedAhead = (long) LONG.getOpaque(slots, slotAt(namedIn(header)));
    }
    return payloadAt(slot, header);
  }

  @Override
  public void release() {
    if ((polledHeader & GIFT) == 0) {
      giveBack();
    } else {
      owned++;
      giftsTaken++;
      if (awaitsEcho) {
        echoSlot = polledSlot;
      } else {
        free[freeCount++] = (byte) polledSlot;
      }
    }
    awaitsEcho = false;
    lastHeader = polledHeader;
    receiveSequence += SEQUENCE_STEP;
  }

  private void giveBack() {
    ownReturns ^= 1L << polledSlot;
    LONG.setRelease(Native.cast(memory), ownReturnsAt, ownReturns);
    peerDoorbell.ring();
  }

  private boolean collectReturns() {
    long returns = (long) LONG.getAcquire(Native.cast(memory), peerReturnsAt);
    for (long fresh = returns ^ peerReturnsSeen; fresh != 0; fresh &= fresh - 1) {
      free[freeCount++] = (byte) Long.numberOfTrailingZeros(fresh);
    }
    peerReturnsSeen = returns;
    return freeCount > 0;
  }

  private long slotAt(int slot) {
    return FIRST_SLOT_AT + (long) slot * stride;
  }

  private long payloadAt(int slot, long flags) {
    return slotAt(slot) + ((flags & INLINE) != 0 ? INLINE_AT : PAYLOAD_AT);
  }
}
