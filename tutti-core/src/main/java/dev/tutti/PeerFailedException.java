package dev.tutti;

import java.io.Serial;

/** A rank failed, or left while the others still needed it. */
public final class PeerFailedException extends TuttiException {
  @Serial private static final long serialVersionUID = 1;

  private final int rank;

  public PeerFailedException(String message, int rank) {
    super(message);
    this.rank = rank;
  }

  /** Returns the first rank that failed. */
  public int rank() {
    return rank;
  }
}
