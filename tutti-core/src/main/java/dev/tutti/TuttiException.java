package dev.tutti;

import java.io.Serial;

/** A failure of a group. The communicator that threw it stays failed. */
public class TuttiException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public TuttiException(String message) {
    super(message);
  }

  public TuttiException(String message, Throwable cause) {
    super(message, cause);
  }
}
