package dev.tutti.trace;

import org.jspecify.annotations.Nullable;

/** A call under way. Its {@link Tracer} uses it again once it has ended. */
public final class TracedCall {
  final CallRecord record = new CallRecord();

  /** Its place among its group's calls in the file. */
  long index;

  boolean isUnderWay;

  private final Tracer tracer;

  TracedCall(Tracer tracer) {
    this.tracer = tracer;
  }

  /** Gives the size of a call that did not know it at the start. */
  public void resize(long bytes) {
    record.bytes = bytes;
  }

  /** Notes a rank that a message went to or came from. */
  public void involve(int peer) {
    record.transports |= tracer.transportTo(peer);
    if (record.peer == CallRecord.NO_PEER && record.name() != CallName.EXCHANGE) {
      record.peer = Math.max(peer, CallRecord.NO_PEER);
    }
  }

  public void end(@Nullable String algorithm) {
    tracer.end(this, algorithm);
  }

  public void fail(RuntimeException cause) {
    abandon();
    tracer.explain(this, cause);
  }

  /** Ends it as failed, for a reason that the program has yet to ask for. */
  public void abandon() {
    tracer.abandon(this);
  }

  /** Gives the reason for {@link #abandon}, from any thread, and returns it. */
  public RuntimeException explain(RuntimeException cause) {
    tracer.explain(this, cause);
    return cause;
  }
}
