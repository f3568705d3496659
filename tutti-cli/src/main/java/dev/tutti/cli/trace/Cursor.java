package dev.tutti.cli.trace;

import dev.tutti.cli.trace.Batches.Batch;
import dev.tutti.trace.CallRecord;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Iterator;

/** Reads a run of records, a batch at a time, and passes over those that are damaged. */
final class Cursor {
  private static final byte[] NONE = {};

  final Seat seat;

  /** The record that {@link #next} has read. */
  final CallRecord call = new CallRecord();

  long damaged;

  private final Iterator<Batch> batches;
  private byte[] tail;
  private byte[] bytes = NONE;
  private MemorySegment records = MemorySegment.ofArray(NONE);
  private int at;
  private int end;

  /** How many records may yet be unsound because their rank was killed as it wrote them. */
  private int excused;

  Cursor(Seat seat, Iterator<Batch> batches, byte[] tail) {
    this.seat = seat;
    this.batches = batches;
    this.tail = tail;
  }

  /** Moves to the next record, and returns whether there is one. */
  boolean next() throws IOException {
    while (at < end || refill()) {
      if (at < end) {
        boolean sound = call.read(records, at);
        at += CallRecord.BYTES;
        if (sound) {
          return true;
        }
        damaged += excused-- > 0 ? 0 : 1;
      }
    }
    return false;
  }

  private boolean refill() throws IOException {
    at = 0;
    if (batches.hasNext()) {
      Batch batch = batches.next();
      end = batch.count() * CallRecord.BYTES;
      bytes = bytes.length < end ? new byte[end] : bytes;
      seat.file.fill(ByteBuffer.wrap(bytes, 0, end), batch.position());
    } else {
      bytes = tail;
      tail = NONE;
      end = bytes.length;
      excused = 1;
    }
    records = MemorySegment.ofArray(bytes);
    return end > 0 || batches.hasNext() || tail.length > 0;
  }
}
