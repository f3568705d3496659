package dev.tutti.cli.trace;

import java.util.ArrayList;
import java.util.List;

/** Where a run of records lies in a file. */
final class Batches {
  record Batch(long position, int count) {}

  private final Seat seat;
  private final List<Batch> batches = new ArrayList<>();
  private byte[] tail = {};
  private long records;

  Batches(Seat seat) {
    this.seat = seat;
  }

  void add(long position, int count) {
    batches.add(new Batch(position, count));
    records += count;
  }

  /** Adds the records that were still in the writer's buffer. */
  void endWith(byte[] last) {
    tail = last;
  }

  /** Returns how many records its batches hold. */
  long records() {
    return records;
  }

  Cursor cursor() {
    return new Cursor(seat, batches.iterator(), tail);
  }
}
