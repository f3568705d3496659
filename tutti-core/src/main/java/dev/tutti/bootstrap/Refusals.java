package dev.tutti.bootstrap;

import java.io.IOException;

/** The errors for a process that cannot be part of the job that it found. */
final class Refusals {
  private static final String ADVICE =
      "Check the ranks' settings, and give jobs that run at the same time different places to meet.";

  private Refusals() {}

  static IOException duplicate(int rank, Object place) {
    return new IOException(
        "Another process has already come to %s as rank %d. %s".formatted(place, rank, ADVICE));
  }

  static IOException otherSize(int rank, int size, long hostSize, Object place) {
    return new IOException(
        "Rank %d takes the job's size to be %d, but rank 0 at %s takes it to be %d. %s"
            .formatted(rank, size, place, hostSize, ADVICE));
  }
}
