package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.Span;
import java.util.Arrays;

/** Times messages to one peer, which calls {@link #answer} for each measurement. */
public record LinkProbe(Communicator comm, Span buffer) {
  private static final int MORE = 0;
  private static final int ENOUGH = 1;
  private static final int LATENCY_SAMPLES = 5_000;
  private static final long LATENCY_LIMIT_NANOS = 100_000_000;

  /** However slow a link is, it takes little longer than this and one message. */
  private static final long BANDWIDTH_LIMIT_NANOS = 1_000_000_000;

  /** Returns half of the median round trip of an empty message, in nanoseconds. */
  public double latencyNanos(int peer) {
    return medianTrip(peer, buffer.slice(0, 0), LATENCY_SAMPLES, LATENCY_LIMIT_NANOS) / 2.0;
  }

  /** Returns the median time from sending the whole buffer to hearing that it has arrived. */
  public double transferNanos(int peer, int samples) {
    return (double) medianTrip(peer, buffer, samples, BANDWIDTH_LIMIT_NANOS);
  }

  /** Acknowledges a peer's messages until it has timed enough of them. */
  public void answer(int peer) {
    Span empty = buffer.slice(0, 0);
    while (comm.receive(buffer, peer, Communicator.ANY_TAG).tag() == MORE) {
      comm.send(empty, peer, MORE);
    }
  }

  private long medianTrip(int peer, Span message, int samples, long limitNanos) {
    Span empty = buffer.slice(0, 0);
    trip(peer, empty, empty); // It may have to connect, or to wait for the peer.
    long[] nanos = new long[samples];
    int taken = 0;
    for (long spent = 0; taken < samples && spent < limitNanos; taken++) {
      nanos[taken] = trip(peer, message, empty);
      spent += nanos[taken];
    }
    comm.send(empty, peer, ENOUGH);
    Arrays.sort(nanos, 0, taken);
    return nanos[(taken - 1) / 2];
  }

  private long trip(int peer, Span message, Span empty) {
    long start = System.nanoTime();
    comm.send(message, peer, MORE);
    comm.receive(empty, peer, MORE);
    return Math.max(1, System.nanoTime() - start);
  }
}
