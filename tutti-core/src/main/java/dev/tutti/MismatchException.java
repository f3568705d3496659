package dev.tutti;

import java.io.Serial;

/** The ranks disagree on a call or on a setting. The message shows both sides. */
public final class MismatchException extends TuttiException {
  @Serial private static final long serialVersionUID = 1;

  public MismatchException(String message) {
    super(message);
  }
}
