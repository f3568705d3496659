package dev.tutti.device;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Keeps the calls of all of a rank's groups on each stream in the order in which they were made. A
 * kernel holds up its stream until its peers run it too, so two ranks that queued the kernels of
 * two groups in different orders would wait for each other for ever.
 */
public final class LaunchOrder {
  /** A call's place, from when it is made until it has been queued or will not be. */
  public final class Ticket {
    private final int device;
    private final long stream;

    private Ticket(Allocation place) {
      device = place.deviceIndex();
      stream = place.stream();
    }

    /** Returns whether no earlier call on its stream has yet to be queued. */
    public boolean isDue() {
      synchronized (waiting) {
        for (Ticket earlier : waiting) {
          if (earlier.device == device && earlier.stream == stream) {
            return earlier.equals(this);
          }
        }
        return true;
      }
    }

    public void surrender() {
      synchronized (waiting) {
        waiting.remove(this);
      }
    }
  }

  private final Queue<Ticket> waiting = new ArrayDeque<>();

  public Ticket take(Allocation place) {
    Ticket ticket = new Ticket(place);
    synchronized (waiting) {
      waiting.add(ticket);
    }
    return ticket;
  }
}
