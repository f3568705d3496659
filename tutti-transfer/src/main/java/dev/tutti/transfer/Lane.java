package dev.tutti.transfer;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Does the waiting and staging for runs on device memory, one run at a time, which bounds their
 * pinned memory. Each peer has its own, so that a stalled one holds up no other.
 */
final class Lane {
  private final Monitor monitor;
  private final Map<Run, Runnable> waiting = new LinkedHashMap<>();
  private boolean working;

  Lane(Monitor monitor) {
    this.monitor = monitor;
  }

  void add(Run run, Runnable task) {
    synchronized (monitor) {
      waiting.put(run, task);
      if (!working) {
        working = true;
        Thread.ofVirtual().name("tutti-device-transfer").start(this::work);
      }
    }
  }

  /** Returns a run's task, if that was still waiting its turn. The caller has the lock. */
  @Nullable Runnable remove(Run run) {
    return waiting.remove(run);
  }

  private void work() {
    for (Runnable task = next(); task != null; task = next()) {
      task.run();
    }
  }

  private @Nullable Runnable next() {
    synchronized (monitor) {
      working = !waiting.isEmpty();
      return working ? waiting.remove(waiting.keySet().iterator().next()) : null;
    }
  }
}
