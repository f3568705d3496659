package dev.tutti.control;

import java.io.Serial;

/** Unwinds a call once its group's failure is on record. Users get {@link Watchdog#report}. */
public final class GroupFailed extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public GroupFailed() {
    super(null, null, false, false);
  }
}
