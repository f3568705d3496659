package dev.tutti.bootstrap;

import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Ranks meet through an all-gather that the program already has. */
public record CallbackRendezvous(int rank, int size, Tutti.AllGather callback)
    implements Rendezvous {

  public CallbackRendezvous {
    Objects.requireNonNull(callback, "allGather");
    if (rank < 0 || rank >= size) {
      throw new IllegalArgumentException(
          "rank is " + rank + ", but must be 0 or more and below the size, " + size);
    }
  }

  @Override
  public List<byte[]> allGather(byte[] payload) {
    List<byte[]> payloads;
    try {
      payloads = callback.allGather(payload.clone());
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new TuttiException("The all-gather callback of rank " + rank + " threw " + e, e);
    }
    if (payloads == null
        || payloads.size() != size
        || payloads.stream().anyMatch(Objects::isNull)
        || !Arrays.equals(payloads.get(rank), payload)) {
      throw new IllegalArgumentException(
          "The all-gather callback of rank %d must return the payloads of all %d ranks, unchanged and in order of rank."
              .formatted(rank, size));
    }
    return List.copyOf(payloads);
  }
}
