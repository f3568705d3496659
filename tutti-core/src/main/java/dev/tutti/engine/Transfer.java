package dev.tutti.engine;

import dev.tutti.Communicator;
import dev.tutti.control.Stall;
import dev.tutti.memory.Neighbours;
import org.jspecify.annotations.Nullable;

/** One send or receive. */
final class Transfer extends Chain.Link<Transfer> {
  /**
   * What it does next. The first six wait for their turn or for room in the channel, and the rest
   * for the peer.
   */
  enum Stage {
    ANNOUNCE,
    STREAM,
    CONFIRM,
    ACCEPT,
    COPY,
    RETURN,
    AWAIT_MESSAGE,
    AWAIT_ANSWER,
    AWAIT_DATA,
    AWAIT_CONFIRMATION,
    DONE
  }

  final boolean sends;
  final Buffer buffer = new Buffer();
  final Loan loan;
  int peer;
  int tag;
  Stage stage = Stage.DONE;

  /** The non-blocking call that it is part of. */
  @Nullable Request<?> request;

  /** The message on device memory that this is the header or a slice of. */
  @Nullable Transfer whole;

  /** A posted receive's place in the order of posting, and later the number of the offer. */
  long number;

  /** The message's size, and how much of it has been streamed or copied. */
  long bytes;

  long moved;
  boolean wantsLoan;

  /** The lender's handle of a message that this receive copies. */
  long borrowed;

  int matchedSource;
  int matchedTag;
  long matchedCount;

  Transfer(boolean sends, Neighbours neighbours) {
    this.sends = sends;
    loan = new Loan(neighbours);
  }

  boolean isDone() {
    return stage == Stage.DONE;
  }

  /** Negative tags are Tutti's own, and match no wildcard. */
  boolean accepts(int messageTag) {
    return tag == messageTag || (tag == Communicator.ANY_TAG && messageTag >= 0);
  }

  void complete() {
    stage = Stage.DONE;
    if (request != null) {
      request.completePart();
    }
  }

  void describe(Stall stall) {
    Request<?> call = users().request;
    if (call == null || call.isWatched()) {
      stall.add(peer, users());
    }
  }

  /** Returns the transfer that the user asked for. */
  Transfer users() {
    return whole == null ? this : whole;
  }

  @Override
  public String toString() {
    return "%s(%s[%d], %s, %s)%s"
        .formatted(
            sends ? "send" : "receive",
            buffer.type(),
            buffer.count(),
            sends ? "to " + peer : peer == Communicator.ANY_RANK ? "from any rank" : "from " + peer,
            tag == Communicator.ANY_TAG ? "any tag" : tag < 0 ? "forming a group" : "tag " + tag,
            buffer.allocation() == null ? "" : " on device memory");
  }
}
