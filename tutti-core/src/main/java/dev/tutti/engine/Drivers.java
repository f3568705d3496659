package dev.tutti.engine;

import static dev.tutti.engine.Engine.NO_LIMIT;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * How threads that are not in a call share the work of advancing an engine. A caller comes first,
 * then a thread that awaits a request, and last the progress thread.
 */
final class Drivers {
  private static final long FIRST_NAP_NANOS = 10_000;
  private static final long MAX_NAP_NANOS = 2_000_000;

  final ProgressThread progressThread;

  private final Engine engine;
  private final Turn turn;
  private final AtomicInteger awaiters = new AtomicInteger();
  private volatile boolean drivenInBackground;

  Drivers(Engine engine, Turn turn) {
    this.engine = engine;
    this.turn = turn;
    progressThread = new ProgressThread(this, engine.wiring.rank());
  }

  /** Waits for a request from any thread, and drives the engine whenever it is free. */
  void await(Request<?> request, long limitNanos) {
    long start = limitNanos == NO_LIMIT ? 0 : System.nanoTime();
    Engine.Wait finished = () -> request.isFinished() || turn.isWantedByCaller();
    long left = limitNanos;
    for (int tries = 0; !request.isFinished() && left >= 0; tries++) {
      if (turn.tryToDrive()) {
        driveAndRelease(finished, left, false);
      } else {
        awaitTurn(request, tries, left);
      }
      left = limitNanos == NO_LIMIT ? NO_LIMIT : limitNanos - (System.nanoTime() - start);
    }
  }

  private void awaitTurn(Request<?> request, int tries, long limitNanos) {
    if (Thread.currentThread().isInterrupted()) {
      engine.abort(Engine.interruption());
    }
    awaiters.incrementAndGet();
    if (drivenInBackground) {
      engine.wakeDriver();
      Turn.pause(tries);
    } else {
      long napNanos = Math.min(MAX_NAP_NANOS, FIRST_NAP_NANOS << Math.min(tries, 10));
      request.nap(Math.min(limitNanos, napNanos));
    }
    awaiters.decrementAndGet();
  }

  /** Advances once, if nobody else has the turn. It never waits, so it heeds no interrupt. */
  void nudge() {
    if (turn.tryToDrive()) {
      try {
        engine.step();
      } catch (RuntimeException | Error thrown) {
        engine.abandon(thrown);
      } finally {
        engine.leave();
      }
    }
  }

  /** Drives until there is nothing to do or another thread wants to. Returns whether there was. */
  boolean driveInBackground() {
    if (!engine.hasRequests()) {
      return false;
    }
    if (awaiters.get() == 0 && turn.tryToDrive()) {
      drivenInBackground = true;
      driveAndRelease(
          () -> !engine.hasRequests() || turn.isWantedByCaller() || awaiters.get() > 0,
          NO_LIMIT,
          true);
    }
    return true;
  }

  /** A driver has no timeout of its own: the requests that are watched have theirs. */
  private void driveAndRelease(Engine.Wait finished, long limitNanos, boolean background) {
    try {
      engine.drive(finished, NO_LIMIT, limitNanos, background);
    } catch (RuntimeException | Error thrown) {
      engine.abandon(thrown);
    } finally {
      if (background) {
        drivenInBackground = false;
      }
      engine.leave();
    }
  }

  /** Runs an action with the turn, provided that no request is under way. */
  boolean runIfIdle(Runnable action) {
    if (!turn.tryToDrive()) {
      return false;
    }
    boolean idle = !engine.hasRequests();
    if (idle) {
      action.run();
    }
    engine.leave();
    return idle;
  }

  boolean isClosed() {
    return turn.isClosed();
  }
}
