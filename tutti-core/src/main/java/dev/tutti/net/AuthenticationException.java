package dev.tutti.net;

import java.io.IOException;
import java.io.Serial;

/** The right peer answered, but the two ends' settings disagree, so trying again is of no use. */
public final class AuthenticationException extends IOException {
  @Serial private static final long serialVersionUID = 1;

  AuthenticationException(String message) {
    super(message);
  }
}
