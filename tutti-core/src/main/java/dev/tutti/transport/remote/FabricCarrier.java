package dev.tutti.transport.remote;

import dev.tutti.transport.Bypass;
import dev.tutti.transport.Frame;
import dev.tutti.transport.FramePool;
import dev.tutti.transport.remote.RemoteGroup.Loss;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Carries channels' frames on a {@link Bypass}, and keeps the link's stream, which can overtake
 * that, in step with it.
 */
final class FabricCarrier implements Carrier {
  /** A fabric often fails because the peer has died, which the stream says soon and for certain. */
  private static final long FAILURE_GRACE_NANOS = 500_000_000;

  private final Link link;
  private final Bypass bypass;
  private final FramePool pool;
  private final Queue<Frame> heldBack = new ArrayDeque<>();
  private long confirmed;
  private @Nullable Long failedAtNanos;

  FabricCarrier(Link link, Bypass bypass, FramePool pool) {
    this.link = link;
    this.bypass = bypass;
    this.pool = pool;
  }

  /** It waits for the connection, since only that tells a peer of this rank's leaving or death. */
  @Override
  public boolean takesFrames() {
    if (!link.lacksConnection()) {
      return true;
    }
    link.connect();
    return false;
  }

  @Override
  public boolean send(Frame frame) {
    return bypass.send(frame);
  }

  @Override
  public void drive() {
    deliver(true);
  }

  @Override
  public void catchUp() {
    deliver(false);
  }

  private void deliver(boolean drives) {
    try {
      for (Frame frame = bypass.read(drives); frame != null; frame = bypass.read(false)) {
        link.dispatch(frame);
      }
      for (Frame frame = nextDue(); frame != null; frame = nextDue()) {
        link.dispatch(frame);
      }
    } catch (ProtocolException e) {
      link.end(Loss.Kind.SILENCE, e.toString());
    }
  }

  @Override
  public boolean serve() {
    catchUp();
    String failure = lastingFailure();
    if (failure != null && link.ending() == null) {
      link.end(Loss.Kind.SILENCE, failure);
    }
    return true;
  }

  /** Returns the bypass's failure once it has been known for a while, and otherwise null. */
  private @Nullable String lastingFailure() {
    String failure = bypass.failure();
    if (failure == null) {
      return null;
    }
    if (failedAtNanos == null) {
      failedAtNanos = System.nanoTime();
    }
    return System.nanoTime() - failedAtNanos >= FAILURE_GRACE_NANOS ? failure : null;
  }

  @Override
  public boolean flush() {
    return bypass.flush();
  }

  @Override
  public boolean isFlushed() {
    return bypass.isFlushed();
  }

  @Override
  public void discardBacklog() {
    bypass.discardBacklog();
  }

  @Override
  public long overtakable() {
    return bypass.sent();
  }

  @Override
  public boolean holdsBack(Frame frame) {
    return (frame.type() == Frame.Type.FAREWELL || frame.type() == Frame.Type.QUERY)
        && heldBack.add(frame);
  }

  /** Returns a frame that was held back and whose turn has come, or null. */
  private @Nullable Frame nextDue() {
    Frame first = heldBack.peek();
    return first != null && first.tag() <= bypass.received() ? heldBack.remove() : null;
  }

  /** Sends a frame that means nothing, and asks for a receipt. */
  @Override
  public void probe() {
    link.send(pool.take(0).seal(Frame.Type.CREDIT, 0, 0, 0, 0, 0, 0));
    link.askForReceipt();
  }

  @Override
  public void confirm(long frames) {
    confirmed = Math.max(confirmed, frames);
  }

  @Override
  public boolean isConfirmed() {
    return confirmed >= bypass.sent();
  }
}
