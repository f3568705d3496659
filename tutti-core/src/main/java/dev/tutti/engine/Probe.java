package dev.tutti.engine;

import dev.tutti.Batch;
import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.TuttiException;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.schedule.Shape;
import dev.tutti.trace.CallName;
import dev.tutti.trace.CallRecord;
import dev.tutti.trace.Form;
import dev.tutti.trace.TracedCall;
import dev.tutti.trace.Tracer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes an engine's calls to its tracer. An engine that is not traced has none. */
final class Probe {
  private final Engine engine;
  private final Tracer tracer;

  private Probe(Engine engine, Tracer tracer) {
    this.engine = engine;
    this.tracer = tracer;
  }

  static @Nullable Probe of(Engine engine) {
    Tracer tracer = engine.wiring.tracer();
    return tracer == null ? null : new Probe(engine, tracer);
  }

  static CallName nameOf(Purpose purpose, Collective collective) {
    return switch (purpose) {
      case SPLIT -> CallName.SPLIT;
      case PAYLOAD ->
          collective == Collective.BROADCAST ? CallName.BROADCAST_BYTES : CallName.ALL_GATHER_BYTES;
      default -> CallName.of(collective);
    };
  }

  /** Returns a collective's size as nccl-tests counts it: its larger span. */
  static long bytesOf(Call call) {
    return Math.max(call.in.bytes(), call.out.bytes());
  }

  /** Starts a short call that has just been logged. */
  TracedCall begin(Precedent call) {
    return tracer.begin(
        CallName.of(call.collective),
        Form.BLOCKING,
        engine.wiring.log().appended(),
        call.spanBytes,
        rootOf(call.collective, call.root));
  }

  private static int rootOf(Collective collective, int root) {
    return Shape.of(collective).root() == Shape.Root.NONE ? CallRecord.NO_PEER : root;
  }

  /** Starts a collective that has been logged. */
  TracedCall begin(Purpose purpose, Form form, Call call) {
    int root = rootOf(call.collective, call.root);
    return tracer.begin(nameOf(purpose, call.collective), form, call.number, bytesOf(call), root);
  }

  /** Records a collective that has just been logged as rejected. */
  void rejected(Purpose purpose, Collective collective, Form form, IllegalArgumentException bad) {
    long number = engine.wiring.log().appended();
    tracer.begin(nameOf(purpose, collective), form, number, 0, CallRecord.NO_PEER).fail(bad);
  }

  /** Starts a send, a receive or both. Its peer is the one it sends to, if it does. */
  TracedCall begin(CallName name, Transfer send, Transfer receive) {
    int peer = send.peer == Communicator.NO_RANK ? receive.peer : send.peer;
    return tracer.beginMessages(name, Form.BLOCKING, send.buffer.bytes(), peer);
  }

  static void end(TracedCall traced, Transfer send, Transfer receive) {
    traced.resize(account(traced, send) + account(traced, receive));
    traced.end(null);
  }

  TracedCall begin(CallName name, Form form, List<Batch.Entry> entries) {
    int peer = name == CallName.EXCHANGE ? CallRecord.NO_PEER : entries.getLast().peer();
    return tracer.beginMessages(name, form, 0, peer);
  }

  static void end(TracedCall traced, List<Transfer> transfers) {
    long bytes = 0;
    for (int index = 0; index < transfers.size(); index++) {
      bytes += account(traced, transfers.get(index));
    }
    traced.resize(bytes);
    traced.end(null);
  }

  /** Notes the peer of a transfer that is done, and returns the bytes that it moved. */
  private static long account(TracedCall traced, Transfer done) {
    if (done.peer == Communicator.NO_RANK) {
      return 0;
    }
    traced.involve(done.sends ? done.peer : done.matchedSource);
    return done.sends ? done.buffer.bytes() : done.matchedCount * done.buffer.type().bytes();
  }

  /** As {@link Engine#fail}, for a blocking call that may be traced. */
  static TuttiException fail(Engine engine, @Nullable TracedCall traced, Throwable thrown) {
    TuttiException failure = engine.fail(thrown);
    if (traced != null) {
      traced.fail(failure);
    }
    return failure;
  }

  /** As {@link Engine#enter}, but a call that a failed group refuses is recorded. */
  static void enter(Engine engine, CallName name, Form form) {
    try {
      engine.enter();
    } catch (TuttiException failure) {
      throw refused(engine, name, form, failure);
    }
  }

  /** Records a call that failed before it began, if the engine is traced, and returns the cause. */
  static <E extends RuntimeException> E refused(Engine engine, CallName name, Form form, E cause) {
    Tracer tracer = engine.wiring.tracer();
    if (tracer != null) {
      tracer.recordAside(name, form, 0, System.nanoTime(), cause);
    }
    return cause;
  }
}
