package dev.tutti.transfer;

import dev.tutti.net.Transport;
import org.jspecify.annotations.Nullable;

/** Has the target's service thread move each piece: over the connection, or by pulling it. */
final class StreamRoute extends QueuedRoute {
  static final int MAX_PIECE_BYTES = 1 << 20;

  /** These bound what a cancellation, a notification or a new lease has to wait behind. */
  static final int WINDOW_BYTES = 16 << 20;

  private static final int WINDOW_PIECES = 2048;

  private final boolean pulled;
  private int piecesInFlight;
  private int bytesInFlight;

  StreamRoute(Node node, Link link, boolean pulled) {
    super(node, link);
    this.pulled = pulled;
  }

  @Override
  public String name() {
    return (pulled ? Transport.SHM : Transport.TCP).toString();
  }

  @Override
  public long maxPieceBytes() {
    return MAX_PIECE_BYTES;
  }

  @Override
  boolean issue(Run run, int index) {
    if (piecesInFlight == WINDOW_PIECES || bytesInFlight >= WINDOW_BYTES || link.hasFailed()) {
      return false;
    }
    Pieces pieces = run.pieces;
    int bytes = (int) pieces.bytes(index);
    Frame.Kind kind = pulled ? Frame.Kind.PULL : run.writes ? Frame.Kind.WRITE : Frame.Kind.READ;
    link.request(
        new Frame(
            kind,
            bytes,
            pieces.far().region(index).listing.id(),
            pieces.far().offset(index),
            pulled ? pieces.nearAddress(index) : 0),
        kind == Frame.Kind.WRITE ? pieces.nearBuffer(index) : null,
        kind == Frame.Kind.READ ? pieces.nearBuffer(index) : null,
        (_, failure) -> onAnswer(run, bytes, failure));
    run.parts++;
    piecesInFlight++;
    bytesInFlight += bytes;
    return true;
  }

  private void onAnswer(Run run, int bytes, @Nullable RuntimeException failure) {
    piecesInFlight--;
    bytesInFlight -= bytes;
    if (failure != null) {
      run.stop(failure);
    }
    endPart(run);
    advance();
  }

  @Override
  void drained(Run run) {
    run.moved();
  }

  @Override
  void dispatch() {
    link.flush();
  }
}
