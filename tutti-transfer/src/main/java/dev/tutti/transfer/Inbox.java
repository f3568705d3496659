package dev.tutti.transfer;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** The notifications that the program has not yet taken. */
final class Inbox {
  static final int MAX_COUNT = 1 << 16;
  static final int MAX_BYTES = 64 << 20;

  private final Deque<Notification> waiting = new ArrayDeque<>();
  private int bytes;

  /** Returns whether there was room. */
  boolean offer(Notification notification) {
    if (waiting.size() == MAX_COUNT || bytes + notification.byteSize() > MAX_BYTES) {
      return false;
    }
    bytes += notification.byteSize();
    return waiting.add(notification);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  Optional<Notification> take() {
    Notification oldest = waiting.poll();
    bytes -= oldest == null ? 0 : oldest.byteSize();
    return Optional.ofNullable(oldest);
  }
}
