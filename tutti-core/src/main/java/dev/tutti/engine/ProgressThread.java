package dev.tutti.engine;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Advances non-blocking calls while their caller does something else. It looks for work every
 * millisecond, so starting a call costs no wake-up, and it ends when there has long been none.
 */
final class ProgressThread {
  private static final long NAP_NANOS = 1_000_000;
  private static final int IDLE_NAPS = 200;

  private final Drivers drivers;
  private final String name;

  /** Only the engine's holder sets it. */
  private volatile @Nullable Thread thread;

  ProgressThread(Drivers drivers, int rank) {
    this.drivers = drivers;
    name = "tutti-progress-" + rank;
  }

  /** Starts the thread if it is not running. The caller holds the engine. */
  void ensureRunning() {
    if (thread == null) {
      thread =
          Thread.ofPlatform()
              .daemon()
              .name(name)
              .inheritInheritableThreadLocals(false)
              .start(this::run);
    }
  }

  void hurry() {
    LockSupport.unpark(thread);
  }

  private void run() {
    for (int idleNaps = 0; ; idleNaps++) {
      if (drivers.driveInBackground()) {
        idleNaps = 0;
      } else if (drivers.isClosed()
          || (idleNaps >= IDLE_NAPS && drivers.runIfIdle(() -> thread = null))) {
        return;
      }
      Thread.interrupted(); // Nobody is owed an answer to one, and it would end every nap.
      LockSupport.parkNanos(NAP_NANOS);
    }
  }
}
