package dev.tutti.transport.remote;

import dev.tutti.transport.Bypass;
import dev.tutti.transport.Frame;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a link's stream in step with its {@link Bypass}, which the stream can overtake. The link's
 * lock guards it.
 */
final class Detour {
  /** A fabric often fails because the peer has died, which the stream says soon and for certain. */
  private static final long FAILURE_GRACE_NANOS = 500_000_000;

  final Bypass bypass;

  private final Queue<Frame> heldBack = new ArrayDeque<>();
  private long confirmed;
  private @Nullable Long failedAtNanos;

  Detour(Bypass bypass) {
    this.bypass = bypass;
  }

  /** Keeps a frame of the stream if it must follow the bypass's, and returns whether it did. */
  boolean holdsBack(Frame frame) {
    return (frame.type() == Frame.Type.FAREWELL || frame.type() == Frame.Type.QUERY)
        && heldBack.add(frame);
  }

  /** Returns a frame that was held back and whose turn has come, or null. */
  @Nullable Frame nextDue() {
    Frame first = heldBack.peek();
    return first != null && first.tag() <= bypass.received() ? heldBack.remove() : null;
  }

  void confirm(long frames) {
    confirmed = Math.max(confirmed, frames);
  }

  boolean isConfirmed() {
    return confirmed >= bypass.sent();
  }

  /** Returns the bypass's failure once it has been known for a while, and otherwise null. */
  @Nullable String lastingFailure() {
    String failure = bypass.failure();
    if (failure == null) {
      return null;
    }
    if (failedAtNanos == null) {
      failedAtNanos = System.nanoTime();
    }
    return System.nanoTime() - failedAtNanos >= FAILURE_GRACE_NANOS ? failure : null;
  }
}
