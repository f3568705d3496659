package dev.tutti;

import java.util.ArrayList;
import java.util.List;

/**
 * Sends and receives that start together, so that no order among them can deadlock. Pass it to
 * {@link Communicator#exchange}. A batch can be used again.
 */
public final class Batch {
  /** One send or receive. */
  public record Entry(boolean sends, Span span, int peer, int tag) {}

  private final List<Entry> entries = new ArrayList<>();

  /** Adds a send. */
  public Batch send(Span data, int to, int tag) {
    entries.add(new Entry(true, data, to, tag));
    return this;
  }

  /** Adds a receive. */
  public Batch receive(Span into, int from, int tag) {
    entries.add(new Entry(false, into, from, tag));
    return this;
  }

  /** Returns the sends and receives in the order added. */
  public List<Entry> entries() {
    return List.copyOf(entries);
  }
}
