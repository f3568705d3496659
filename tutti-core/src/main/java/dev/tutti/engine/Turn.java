package dev.tutti.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Which thread may touch an engine. A <em>caller</em> makes a call, and two at once are an error. A
 * <em>driver</em> only advances what is under way, and gives way to a caller.
 */
final class Turn {
  private static final int FREE = 0;
  private static final int CALLER = 1;
  private static final int DRIVER = 2;
  private static final int CLOSED = 3;
  private static final int YIELDS = 100;
  private static final long NAP_NANOS = 50_000;
  private static final VarHandle HOLDER = holder();

  private final Runnable wakeDriver;
  private final AtomicBoolean callerWaits = new AtomicBoolean();
  private volatile int holder;

  Turn(Runnable wakeDriver) {
    this.wakeDriver = wakeDriver;
  }

  private static VarHandle holder() {
    try {
      return MethodHandles.lookup().findVarHandle(Turn.class, "holder", int.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  void takeToCall() {
    if (!HOLDER.compareAndSet(this, FREE, CALLER)) {
      displaceDriver();
    }
  }

  private void displaceDriver() {
    if (!callerWaits.compareAndSet(false, true)) {
      throw secondCaller();
    }
    try {
      for (int tries = 0; ; tries++) {
        switch ((int) HOLDER.compareAndExchange(this, FREE, CALLER)) {
          case FREE -> {
            return;
          }
          case CALLER -> throw secondCaller();
          case CLOSED -> throw new IllegalStateException("the communicator is closed");
          default -> wakeDriver.run();
        }
        pause(tries);
      }
    } finally {
      callerWaits.set(false);
    }
  }

  /** Waits a little for the holder, who may need this thread's core. */
  @SuppressWarnings("ThreadPriorityCheck") // Nothing but speed depends on the yield.
  static void pause(int tries) {
    if (tries < YIELDS) {
      Thread.yield();
    } else {
      LockSupport.parkNanos(NAP_NANOS);
    }
  }

  private static IllegalStateException secondCaller() {
    return new IllegalStateException(
        "another call is in progress on this communicator; give each thread its own, from split");
  }

  boolean tryToDrive() {
    return !callerWaits.get() && HOLDER.compareAndSet(this, FREE, DRIVER);
  }

  boolean isWantedByCaller() {
    return callerWaits.get();
  }

  void release() {
    HOLDER.setRelease(this, FREE);
  }

  /** Releases it for good. */
  void close() {
    holder = CLOSED;
  }

  boolean isClosed() {
    return holder == CLOSED;
  }
}
