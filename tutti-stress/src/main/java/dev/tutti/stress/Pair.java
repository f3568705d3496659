package dev.tutti.stress;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.transport.Channel;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.shm.TinyRings;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Both ends of a real channel. A message is one number, in its tag and in every word. */
public final class Pair {
  /** With so few slots an end only lends them. */
  public static final int LENDING = 5;

  public static final int GIVING = 8;

  /** A payload that shares the header's cache line. */
  public static final int SHORT = 8;

  public static final int LONG = 128;

  /** In place of a message's number: there is none, or its parts differ. */
  public static final int NONE = 0;

  public static final int TORN = -1;

  public final Channel left;
  public final Channel right;

  /** What the left end rings. */
  public final Doorbell rightBell;

  public Pair(int slots) {
    TinyRings rings = new TinyRings(slots, LONG);
    MemorySegment memory =
        Arena.ofAuto().allocate(2 * Doorbell.BYTES + rings.bytes(), Doorbell.BYTES);
    MemorySegment ring = memory.asSlice(2 * Doorbell.BYTES);
    rightBell = new Doorbell(memory.asSlice(Doorbell.BYTES), true);
    left = rings.end(ring, 0, 1, rightBell);
    right = rings.end(ring, 1, 0, new Doorbell(memory, true));
  }

  /** Sends a message, once there is room. */
  public static void send(Channel channel, int number, int bytes) {
    long at;
    int looks = 0;
    while ((at = channel.claim(bytes)) == Channel.NONE) {
      breathe(++looks);
    }
    for (int offset = 0; offset < bytes; offset += Long.BYTES) {
      channel.outbound().set(JAVA_LONG, at + offset, number);
    }
    channel.commit(0, number);
  }

  /** Looks once, and releases what it finds. */
  public static int tryReceive(Channel channel, int bytes) {
    long at = channel.poll(0);
    if (at == Channel.NONE) {
      return NONE;
    }
    boolean whole = channel.tag() != NONE;
    for (int offset = 0; offset < bytes; offset += Long.BYTES) {
      whole &= channel.inbound().get(JAVA_LONG, at + offset) == channel.tag();
    }
    int number = whole ? (int) channel.tag() : TORN;
    channel.release();
    return number;
  }

  public static int receive(Channel channel, int bytes) {
    int number;
    int looks = 0;
    while ((number = tryReceive(channel, bytes)) == NONE) {
      breathe(++looks);
    }
    return number;
  }

  /** On a busy machine the other end may be waiting for this core. */
  private static void breathe(int looks) {
    if (looks % 1024 == 0) {
      Thread.yield();
    }
  }
}
