package dev.tutti.engine;

import java.lang.foreign.MemorySegment;

/** A message, or the offer of one, that came before its receive. */
final class EarlyMessage extends Chain.Link<EarlyMessage> {
  /** Its place in the order of arrival from all peers. */
  final long arrival;

  final int frame;
  final long envelope;
  final MemorySegment payload;

  EarlyMessage(long arrival, int frame, long envelope, MemorySegment payload) {
    this.arrival = arrival;
    this.frame = frame;
    this.envelope = envelope;
    this.payload = payload;
  }
}
