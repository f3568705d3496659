package dev.tutti.simulation;

import java.util.ArrayList;
import java.util.List;

/** A simulated thread. It extends {@link Thread} to stand for one, and is never started. */
final class Task extends Thread {
  /** The one that is running, or null between events. */
  static Task current;

  final Machine machine;

  /** The address of the futex that it sleeps on, or 0. */
  long futex;

  private final Scheduler scheduler;
  private final Coroutine coroutine;

  /** Monitors that it has entered, and may have left since. */
  private final List<Object> monitors = new ArrayList<>();

  /** Counts its sleeps, so that an alarm set for an earlier one does not end this one. */
  private long sleeps;

  private boolean parked;
  private boolean permit;
  private boolean interruptPending;

  Task(Machine machine, Runnable body) {
    super("simulated");
    this.machine = machine;
    scheduler = machine.scheduler;
    coroutine = new Coroutine(body);
    wakeSoon();
  }

  private void wakeSoon() {
    wakeAfter(Scheduler.anyScale(scheduler.random, 50 * Scheduler.MICROSECOND));
  }

  private void wakeAfter(long nanos) {
    long sleep = ++sleeps;
    scheduler.at(scheduler.now() + Math.min(nanos, Scheduler.NEVER), () -> wake(sleep));
  }

  private void wake(long sleep) {
    if (sleep != sleeps) {
      return;
    }
    if (machine.stoppedNanos() > 0) {
      wakeAfter(machine.stoppedNanos() + scheduler.random.nextLong(Scheduler.MILLISECOND));
      return;
    }
    parked = false;
    futex = 0;
    current = this;
    try {
      coroutine.resume();
    } finally {
      current = null;
    }
  }

  /** Lets the others run for a time that nothing cuts short. */
  void pass(long nanos) {
    wakeAfter(nanos);
    Coroutine.suspend();
  }

  void park(long nanos) {
    parked = !permit && !interruptPending;
    permit = false;
    pass(parked ? nanos : 0);
  }

  void unpark() {
    if (parked) {
      parked = false;
      wakeSoon();
    } else {
      permit = true;
    }
  }

  void wakeFromFutex() {
    futex = 0;
    wakeSoon();
  }

  void enter(Object monitor) {
    monitors.add(monitor);
  }

  /** All tasks share one real thread, so a monitor keeps others out only if its holder runs on. */
  boolean holdsMonitor() {
    while (!monitors.isEmpty() && !Thread.holdsLock(monitors.getLast())) {
      monitors.removeLast();
    }
    return !monitors.isEmpty();
  }

  @Override
  public void interrupt() {
    interruptPending = true;
    unpark();
  }

  @Override
  public boolean isInterrupted() {
    return interruptPending;
  }

  boolean clearInterrupt() {
    boolean was = interruptPending;
    interruptPending = false;
    return was;
  }
}
