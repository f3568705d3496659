package dev.tutti.engine;

import dev.tutti.control.Stall;
import dev.tutti.device.Allocation;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An engine's place for one device. It is empty, and costs nothing, until a call uses one. */
final class DeviceSeat {
  /** A device rings no doorbell, so sleeps are this short, or a small share of the wait so far. */
  private static final long NAP_NANOS = 20_000;

  private final Engine engine;
  private int device = -1;
  private @Nullable DeviceCalls calls;

  DeviceSeat(Engine engine) {
    this.engine = engine;
  }

  /** Refuses a buffer on another device than the first that this group used. */
  void admit(Buffer buffer) {
    Allocation allocation = buffer.allocation();
    if (allocation == null) {
      return;
    }
    if (device < 0) {
      device = allocation.deviceIndex();
    } else if (device != allocation.deviceIndex()) {
      throw Arguments.bad(
          "a span is on GPU %d, but this rank uses GPU %d in this group; give each GPU a rank",
          allocation.deviceIndex(), device);
    }
  }

  DeviceCalls callsFor(Allocation admitted) {
    if (calls == null) {
      calls = new DeviceCalls(engine, admitted.device());
    }
    return calls;
  }

  Optional<String> path() {
    return Optional.ofNullable(calls).map(known -> known.path.description());
  }

  boolean hasMessages() {
    return calls != null && calls.hasMessages();
  }

  boolean advance() {
    return calls != null && calls.advance();
  }

  void describe(Stall stall) {
    if (calls != null) {
      calls.describe(stall);
    }
  }

  /** Returns how long a driver may sleep without keeping the device waiting. */
  long napNanos(Lineup lineup, long stalledNanos) {
    return calls != null && (lineup.awaitsDevice() || calls.awaitsDevice())
        ? Math.max(NAP_NANOS, stalledNanos / 32)
        : Engine.NO_LIMIT;
  }

  void abandon() {
    if (calls != null) {
      calls.abandon();
    }
  }

  void close(long graceNanos) {
    if (calls != null) {
      calls.close(graceNanos);
    }
  }
}
