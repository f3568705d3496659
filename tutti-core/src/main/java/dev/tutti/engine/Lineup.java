package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.control.Stall;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The collectives that have been called and have not ended. They run one at a time, in order. */
final class Lineup {
  private final Engine engine;
  private final Execution execution;
  private final Queue<Request<?>> queued = new ArrayDeque<>();

  /** Whether a call has the execution: a blocking one, or else the first that is queued. */
  private boolean running;

  /** Set while that call is on device memory, and runs the execution itself. */
  private @Nullable DeviceCollective onDevice;

  Lineup(Engine engine, Execution execution) {
    this.engine = engine;
    this.execution = execution;
  }

  boolean isEmpty() {
    return !running;
  }

  /** Takes over a blocking call that the execution has started. */
  void adoptRunning() {
    running = true;
  }

  void add(Request<?> request) {
    Call call = requireNonNull(request.call);
    if (call.onDevice) {
      engine.devices.callsFor(call.allocation()).expect(call);
    }
    queued.add(request);
    if (!running) {
      startFirst();
    }
  }

  private void startFirst() {
    Request<?> first = queued.peek();
    running = first != null;
    if (first != null) {
      Call call = requireNonNull(first.call);
      if (call.onDevice) {
        onDevice = engine.devices.callsFor(call.allocation()).start(first, call);
      } else {
        execution.call.assign(call);
        execution.start();
      }
    }
  }

  /** Does what can be done without waiting, and returns whether that was anything. */
  boolean advance() {
    if (!running) {
      return false;
    }
    if (onDevice != null) {
      return advance(onDevice);
    }
    long before = execution.position();
    if (!execution.advance(0)) {
      return execution.position() != before;
    }
    execution.call.clear();
    Request<?> first = queued.peek();
    if (first != null && !first.continueWithSequel()) {
      queued.remove();
      first.algorithm = execution.algorithm();
      first.completePart();
    }
    startFirst();
    return true;
  }

  private boolean advance(DeviceCollective first) {
    long before = first.position();
    if (!first.advance()) {
      return first.position() != before;
    }
    onDevice = null;
    queued.remove();
    startFirst();
    return true;
  }

  boolean awaitsDevice() {
    return onDevice != null && onDevice.awaitsDevice();
  }

  void describe(Stall stall) {
    if (onDevice != null) {
      onDevice.describe(stall);
    } else if (running) {
      execution.describe(stall);
    }
  }

  void abandon() {
    execution.abandon();
    queued.clear();
    onDevice = null;
    running = false;
  }
}
