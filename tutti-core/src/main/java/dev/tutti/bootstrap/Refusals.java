package dev.tutti.bootstrap;

import dev.tutti.TuttiTimeoutException;
import java.io.IOException;

/** The errors for a process that cannot be part of the job that it found. */
final class Refusals {
  private static final String ADVICE =
      "Check the ranks' settings, and give jobs that run at the same time different places to meet.";

  private Refusals() {}

  static IOException duplicate(int rank, Object place) {
    return new IOException(
        "Two processes have come to %s as rank %d, and the second was turned away. %s"
            .formatted(place, rank, ADVICE));
  }

  static IOException otherSize(int rank, int size, long hostSize, Object place) {
    return new IOException(
        "Rank %d takes the job's size to be %d, but rank 0 at %s takes it to be %d. %s"
            .formatted(rank, size, place, hostSize, ADVICE));
  }

  /** Adds to a time-out what a refused process was told, since it may be the absent one. */
  static TuttiTimeoutException explain(TuttiTimeoutException absence, String refusal) {
    return refusal.isEmpty()
        ? absence
        : new TuttiTimeoutException(absence.getMessage() + " " + refusal, absence.absentRanks());
  }
}
