package dev.tutti.transfer;

import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;

/** A route on which one thread moves each piece in turn, without the lock. */
abstract class DirectRoute implements Route {
  private static final long MAX_PIECE_BYTES = 64 << 20;

  private final Node node;

  DirectRoute(Node node) {
    this.node = node;
  }

  @Override
  public long maxPieceBytes() {
    return MAX_PIECE_BYTES;
  }

  /** Moves the pieces, up to the first before which the run is found stopped. */
  abstract void move(Run run) throws IOException;

  @Override
  public void start(Run run) {
    RuntimeException failure = null;
    try {
      move(run);
    } catch (IOException
        | RuntimeException
        | InternalError e) { // The last is a fault in a mapping.
      failure = node.failure(Reason.FAILED, "a transfer over %s failed: %s".formatted(name(), e));
    }
    synchronized (node.monitor) {
      if (run.link != null) {
        run.link
            .poll(); // A dead peer's pages stay mapped, and would take writes without complaint.
      }
      if (failure != null) {
        run.stop(failure);
      }
      run.moved();
    }
  }
}
