package dev.tutti.bootstrap;

import dev.tutti.PeerFailedException;
import dev.tutti.TuttiTimeoutException;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A way for ranks that have no channels yet to swap a few bytes. */
public interface Rendezvous extends Closeable {
  int rank();

  int size();

  /**
   * Gives a payload to all ranks, and returns all of theirs by rank. Every rank calls it equally
   * often.
   *
   * @throws TuttiTimeoutException if some never do
   */
  List<byte[]> allGather(byte[] payload) throws IOException;

  /**
   * Returns whether only the job's own ranks can read the payloads, so that one may be a secret.
   */
  default boolean isPrivate() {
    return false;
  }

  /** Returns this host's end of the connection that reached the meeting place, if there is one. */
  default Optional<InetAddress> localAddress() {
    return Optional.empty();
  }

  /** Leaves, without cutting off the ranks that are still in the last round. */
  @Override
  default void close() throws IOException {}

  /** Returns the error for a rank that came, and is gone. */
  static PeerFailedException loss(int rank, int lost, String place) {
    return new PeerFailedException(
        "Rank %d was meeting the others at %s when rank %d died or gave up. Look at that rank's output."
            .formatted(rank, place, lost),
        lost);
  }

  /** Returns the error for ranks that did not come in time. */
  static TuttiTimeoutException absence(int rank, int[] absent, Duration timeout, String place) {
    return new TuttiTimeoutException(
        "Rank %d waited %d ms at %s, but these ranks never came: %s. Check that they were started and call Tutti.connect(), or allow longer with TUTTI_TIMEOUT."
            .formatted(rank, timeout.toMillis(), place, Arrays.toString(absent)),
        absent);
  }
}
