package dev.tutti.transfer;

import dev.tutti.TuttiException;
import java.io.Serial;

/** A transfer or a connection failed. The agent, and its other peers, are unharmed. */
public final class TransferException extends TuttiException {
  @Serial private static final long serialVersionUID = 1;

  /** What went wrong. */
  public enum Reason {
    /** A region has been deregistered. Nothing was moved. */
    STALE,
    /** The peer cannot be reached, has died or has closed. Its handles are of no more use. */
    PEER_LOST,
    /** No back end can move these regions between these agents. Nothing was moved. */
    UNSUPPORTED,
    /** The peer, a library or a file reported an error. */
    FAILED
  }

  private final Reason reason;

  TransferException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
