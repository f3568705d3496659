package dev.tutti.transport.fabric;

import dev.tutti.transport.Frame;
import org.jspecify.annotations.Nullable;

/** Puts frames that come in any order back in sequence. */
final class Inbox {
  /** Far more than all channels' credits allow. */
  private static final int MAX_AHEAD = 1 << 22;

  private @Nullable Frame[] ring = new Frame[16];
  private long taken;

  /** Takes a frame, or returns false if its number is impossible. */
  boolean add(int sequence, Frame frame) {
    int ahead = sequence - (int) taken;
    if (ahead < 0 || ahead >= MAX_AHEAD) {
      return false;
    }
    while (ahead >= ring.length) {
      grow();
    }
    int index = sequence & (ring.length - 1);
    boolean vacant = ring[index] == null;
    if (vacant) {
      ring[index] = frame;
    }
    return vacant;
  }

  private void grow() {
    @Nullable Frame[] wider = new Frame[2 * ring.length];
    for (long number = taken; number < taken + ring.length; number++) {
      wider[(int) number & (wider.length - 1)] = ring[(int) number & (ring.length - 1)];
    }
    ring = wider;
  }

  @Nullable Frame poll() {
    int index = (int) taken & (ring.length - 1);
    Frame frame = ring[index];
    if (frame != null) {
      ring[index] = null;
      taken++;
    }
    return frame;
  }

  long taken() {
    return taken;
  }
}
