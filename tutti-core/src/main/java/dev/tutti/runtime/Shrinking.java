package dev.tutti.runtime;

import dev.tutti.PeerFailedException;
import dev.tutti.TuttiException;
import dev.tutti.control.Election;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Forms the group of a failed group's survivors, by an {@link Election} on the old one's control.
 */
final class Shrinking implements Election.Builder<Group> {
  private static final long FIRST_NAP_NANOS = 200_000;
  private static final long MAX_NAP_NANOS = 20_000_000;

  private final Group old;
  private final List<Formation> attempts = new ArrayList<>();

  private Shrinking(Group old) {
    this.old = old;
  }

  static Group shrink(Group old, int[] alsoExcluded, long timeoutNanos) {
    for (int rank : alsoExcluded) {
      if (rank < 0 || rank >= old.size() || rank == old.rank) {
        throw new IllegalArgumentException(
            "shrink on rank %d: alsoExcluded holds %d, but must hold other ranks from 0 to %d"
                .formatted(old.rank, rank, old.size() - 1));
      }
    }
    return old.engine.runFailed(() -> new Shrinking(old).elect(alsoExcluded, timeoutNanos));
  }

  private Group elect(int[] alsoExcluded, long timeoutNanos) {
    Election<Group> election =
        new Election<>(old.roster, old.rank, alsoExcluded, this, timeoutNanos);
    Group chosen = null;
    try {
      for (long napNanos = FIRST_NAP_NANOS;
          (chosen = election.advance(System.nanoTime())) == null;
          napNanos += napNanos / 4) {
        if (Thread.currentThread().isInterrupted()) {
          throw new PeerFailedException(
              old.name(old.rank) + " was interrupted in shrink.", old.rank);
        }
        napNanos = Math.min(napNanos, MAX_NAP_NANOS);
        LockSupport.parkNanos(napNanos);
      }
      return chosen;
    } catch (IOException e) {
      throw new TuttiException(old.name(old.rank) + " cannot form the survivors' group: " + e, e);
    } finally {
      for (Formation attempt : attempts) {
        attempt.end(chosen);
      }
    }
  }

  @Override
  public String offer(int[] survivors) throws IOException {
    attempts.add(old.formationOf(survivors));
    return attempts.getLast().offer();
  }

  @Override
  public Group build(int[] survivors, List<String> offers) throws IOException {
    return attempts.getLast().build(offers);
  }
}
