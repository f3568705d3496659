package dev.tutti.trace;

import dev.tutti.MismatchException;
import dev.tutti.PeerFailedException;
import dev.tutti.TuttiTimeoutException;

/** How a call ended. Files hold the ordinals. */
public enum Outcome {
  UNFINISHED,
  OK,
  BAD_ARGUMENT,
  MISMATCH,
  PEER_FAILED,
  TIMEOUT,
  FAILED;

  static Outcome of(RuntimeException thrown) {
    return switch (thrown) {
      case IllegalArgumentException _ -> BAD_ARGUMENT;
      case MismatchException _ -> MISMATCH;
      case PeerFailedException _ -> PEER_FAILED;
      case TuttiTimeoutException _ -> TIMEOUT;
      default -> FAILED;
    };
  }

  public boolean isError() {
    return compareTo(OK) > 0;
  }
}
