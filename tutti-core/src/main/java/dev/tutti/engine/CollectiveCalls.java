package dev.tutti.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.ResultWork;
import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.control.CallLog;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.os.Native;
import dev.tutti.trace.CallName;
import dev.tutti.trace.Form;
import dev.tutti.trace.TracedCall;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An engine's collectives, blocking and not. Every call takes its place in the log, good or bad.
 */
public final class CollectiveCalls {
  /** From this size on, a call takes long enough to be worth waking the progress thread for. */
  static final long URGENT_BYTES = 256 << 10;

  /** A collective's arguments, with null for those it does not have. */
  @SuppressWarnings("ArrayRecordComponent") // The counts are read once, as the call is checked.
  public record Spec(
      Collective collective,
      @Nullable Span in,
      @Nullable Span out,
      @Nullable ReduceOp op,
      int root,
      long @Nullable [] inCounts,
      long @Nullable [] outCounts) {}

  /**
   * A call that is made of two collectives, the second of which depends on the first's output. Only
   * the first is logged, so later calls can be started before the second is known.
   */
  public record Sequence<T>(
      Purpose purpose, Spec first, @Nullable Supplier<Spec> second, Supplier<T> result) {}

  private final Engine engine;
  private final @Nullable Probe probe;
  private final Arguments arguments;
  private final CallLog log;
  private final ShortCalls shortCalls;
  private final Call running;
  private final Call waiting = new Call();
  private final Span oneLong;
  private final Span oneDouble;

  public CollectiveCalls(Engine engine) {
    this.engine = engine;
    probe = Probe.of(engine);
    arguments = new Arguments(engine.wiring.rank(), engine.wiring.ranks());
    log = engine.wiring.log();
    shortCalls = new ShortCalls(engine);
    running = engine.execution.call;
    oneLong = Span.of(engine.wiring.allocate(Long.BYTES), DataType.INT64);
    oneDouble = oneLong.as(DataType.FLOAT64);
  }

  /** Makes a blocking call that has no counts. */
  public void call(
      Collective collective,
      @Nullable Span in,
      @Nullable Span out,
      @Nullable ReduceOp op,
      int root,
      long timeoutNanos) {
    enter(collective);
    try {
      callInTurn(collective, in, out, op, root, timeoutNanos);
    } finally {
      engine.leave();
    }
  }

  private void callInTurn(
      Collective collective,
      @Nullable Span in,
      @Nullable Span out,
      @Nullable ReduceOp op,
      int root,
      long timeoutNanos) {
    if (!shortCalls.run(collective, in, out, op, root, timeoutNanos)) {
      run(freeCall(in, out), collective, op, root, null, null, timeoutNanos);
    }
  }

  /** Makes a blocking call with counts. */
  public void call(
      Collective collective,
      @Nullable Span in,
      @Nullable Span out,
      @Nullable ReduceOp op,
      int root,
      long @Nullable [] inCounts,
      long @Nullable [] outCounts,
      long timeoutNanos) {
    enter(collective);
    try {
      run(freeCall(in, out), collective, op, root, inCounts, outCounts, timeoutNanos);
    } finally {
      engine.leave();
    }
  }

  /** All-reduces one long, or the bits of one double. */
  public long allReduce(long bits, boolean isDouble, ReduceOp op, long timeoutNanos) {
    enter(Collective.ALL_REDUCE);
    try {
      Span span = isDouble ? oneDouble : oneLong;
      MemorySegment value = Native.cast(span.segment());
      value.set(JAVA_LONG_UNALIGNED, 0, bits);
      callInTurn(Collective.ALL_REDUCE, span, span, op, 0, timeoutNanos);
      return value.get(JAVA_LONG_UNALIGNED, 0);
    } finally {
      engine.leave();
    }
  }

  /** Makes a blocking call in place on a float, double, int or long array. */
  public void callOnArray(
      Collective collective,
      @Nullable Object array,
      @Nullable ReduceOp op,
      int root,
      long timeoutNanos) {
    enter(collective);
    try {
      if (array != null) {
        int count = Array.getLength(array);
        DataType type = Buffer.arrayType(array);
        if (shortCalls.run(
            collective, array, array, type, count, count, 0, op, root, timeoutNanos)) {
          return;
        }
      }
      Call call = freeCall(null, null);
      call.in.setArray(array);
      call.out.setArray(array);
      run(call, collective, op, root, null, null, timeoutNanos);
    } finally {
      engine.leave();
    }
  }

  /** As {@link Probe#enter}, but it does no work for the name unless the call is refused. */
  private void enter(Collective collective) {
    try {
      engine.enter();
    } catch (TuttiException failure) {
      throw Probe.refused(engine, CallName.of(collective), Form.BLOCKING, failure);
    }
  }

  private Call freeCall(@Nullable Span in, @Nullable Span out) {
    Call call = engine.isFreeForCollective() ? running : waiting;
    call.in.set(in);
    call.out.set(out);
    return call;
  }

  private void run(
      Call call,
      Collective collective,
      @Nullable ReduceOp op,
      int root,
      long @Nullable [] inCounts,
      long @Nullable [] outCounts,
      long timeoutNanos) {
    try {
      arguments.bind(call, Purpose.ITSELF, collective, op, root, inCounts, outCounts);
      admit(call);
    } catch (IllegalArgumentException bad) {
      shortCalls.learn(null, 0);
      call.clear();
      throw rejected(Purpose.ITSELF, collective, Form.BLOCKING, named(collective, bad));
    }
    append(call);
    TracedCall traced = probe == null ? null : probe.begin(Purpose.ITSELF, Form.BLOCKING, call);
    long spanBytes = Probe.bytesOf(call);
    boolean onHost = !call.empty && !call.onDevice;
    String algorithm = null;
    try {
      if (onHost) {
        engine.runCollective(call, timeoutNanos);
        algorithm = engine.execution.algorithm();
      } else if (!call.empty) {
        algorithm = runOnDevice(call, timeoutNanos);
      }
      shortCalls.learn(onHost ? call : null, spanBytes);
    } catch (RuntimeException | Error thrown) {
      throw Probe.fail(engine, traced, thrown);
    } finally {
      call.clear();
    }
    if (traced != null) {
      traced.end(algorithm);
    }
  }

  private void admit(Call call) {
    if (call.onDevice) {
      engine.devices.admit(call.in.isPresent() ? call.in : call.out);
    }
  }

  /** It goes as a request, since its rounds in host memory need the execution's own call. */
  private @Nullable String runOnDevice(Call call, long timeoutNanos) {
    Call copy = new Call();
    copy.assign(call);
    call.clear();
    Request<Call> request = new Request<>(engine, timeoutNanos, 1, () -> copy);
    request.call = copy;
    engine.adopt(request);
    engine.enqueue(request);
    engine.waitUntil(request::isFinished, timeoutNanos);
    engine.flush(timeoutNanos);
    return request.algorithm;
  }

  private void append(Call call) {
    call.stamp = log.append(call.signature, call.count, call.sizes, call.op);
    call.number = log.appended();
  }

  private IllegalArgumentException named(Collective collective, IllegalArgumentException bad) {
    return Arguments.named(collective.methodName(), engine.wiring.rank(), bad);
  }

  private IllegalArgumentException rejected(
      Purpose purpose, Collective collective, Form form, IllegalArgumentException bad) {
    log.appendRejected(collective);
    if (probe != null) {
      probe.rejected(purpose, collective, form, bad);
    }
    return bad;
  }

  /** Logs a call whose arguments were found bad before it got here, and returns what to throw. */
  public IllegalArgumentException reject(
      Purpose purpose, Collective collective, Form form, IllegalArgumentException bad) {
    Probe.enter(engine, Probe.nameOf(purpose, collective), form);
    try {
      return rejected(purpose, collective, form, bad);
    } finally {
      engine.leave();
    }
  }

  /**
   * Checks a call for later, and logs nothing.
   *
   * @param sequences gives the call for each start
   */
  public <T> Operation<T> prepare(Form form, Supplier<Sequence<T>> sequences) {
    Sequence<T> sample = sequences.get();
    Call checked = bind(sample.purpose(), sample.first());
    if (sample.second() == null) {
      return timeoutNanos -> start(form, checked, sample, timeoutNanos);
    }
    return timeoutNanos -> {
      Sequence<T> sequence = sequences.get();
      return start(form, bind(sequence.purpose(), sequence.first()), sequence, timeoutNanos);
    };
  }

  private Call bind(Purpose purpose, Spec spec) {
    Call call = new Call();
    try {
      arguments.bind(call, purpose, spec);
      checkShareable(call);
    } catch (IllegalArgumentException bad) {
      throw named(spec.collective(), bad);
    }
    return call;
  }

  private static void checkShareable(Call call) {
    boolean broadcasts = call.collective == Collective.BROADCAST;
    Arguments.checkShareable(call.in, broadcasts ? "data" : "in");
    Arguments.checkShareable(call.out, broadcasts ? "data" : "out");
  }

  private <T> ResultWork<T> start(Form form, Call call, Sequence<T> sequence, long timeoutNanos) {
    Probe.enter(engine, Probe.nameOf(sequence.purpose(), call.collective), form);
    try {
      try {
        checkShareable(call);
        admit(call);
      } catch (IllegalArgumentException closedSincePreparing) {
        throw rejected(
            sequence.purpose(),
            call.collective,
            form,
            named(call.collective, closedSincePreparing));
      }
      append(call);
      Request<T> request = new Request<>(engine, timeoutNanos, 1, sequence.result());
      request.call = call;
      if (probe != null) {
        request.traced = probe.begin(sequence.purpose(), form, call);
      }
      Supplier<Spec> second = sequence.second();
      if (second != null) {
        request.sequel = () -> bind(sequence.purpose(), second.get());
      }
      engine.submit(request, call.blockBytes >= URGENT_BYTES, () -> enqueue(request, call));
      return request;
    } finally {
      engine.leave();
    }
  }

  private void enqueue(Request<?> request, Call call) {
    if (call.empty) {
      request.completePart();
    } else {
      engine.enqueue(request);
    }
  }
}
