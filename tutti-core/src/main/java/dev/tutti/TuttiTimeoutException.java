package dev.tutti;

import java.io.Serial;

/** A wait reached its deadline. */
public final class TuttiTimeoutException extends TuttiException {
  @Serial private static final long serialVersionUID = 1;

  private final int[] absentRanks;

  public TuttiTimeoutException(String message, int[] absentRanks) {
    super(message);
    this.absentRanks = absentRanks.clone();
  }

  /** Returns the ranks that were waited for. */
  public int[] absentRanks() {
    return absentRanks.clone();
  }
}
