package dev.tutti.control;

import dev.tutti.Communicator;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** What a rank that is getting nowhere waits for. One is filled in again for each look. */
public final class Stall {
  final BitSet needed = new BitSet();
  boolean anyone;

  /** A rank whose connection is full, or -1. It may rightly have left, and will still drain it. */
  int reader = -1;

  @Nullable Object activity;

  public void clear() {
    needed.clear();
    anyone = false;
    reader = -1;
    activity = null;
  }

  /**
   * Adds a rank that is waited for.
   *
   * @param peer a rank, or {@link Communicator#ANY_RANK}
   * @param waiting what waits, which is printed if it comes to an error
   */
  public void add(int peer, Object waiting) {
    if (peer == Communicator.ANY_RANK) {
      anyone = true;
    } else {
      needed.set(peer);
    }
    addOwn(waiting);
  }

  /** Adds a wait for this rank's own device, which other ranks may rightly have left behind. */
  public void addOwn(Object waiting) {
    if (activity == null) {
      activity = waiting;
    }
  }

  /** Adds a rank that has only to take bytes off its connection. */
  public void addReader(int peer) {
    reader = peer;
    addOwn("sending");
  }

  boolean awaits(int peer) {
    return needed.get(peer) || peer == reader;
  }

  boolean namesAnyRank() {
    return !needed.isEmpty() || reader >= 0;
  }
}
