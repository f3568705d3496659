package dev.tutti.simulation;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.util.ResourceBundle;
import java.util.Set;

/**
 * The simulated system. {@link SimulatorLoader} sends the product's calls of the methods in {@link
 * #REPLACED} to those of the same name here.
 */
public final class Hooks {
  static final Set<String> REPLACED =
      Set.of(
          "java/lang/System.nanoTime",
          "java/lang/System.getLogger",
          "java/lang/Thread.currentThread",
          "java/lang/Thread.interrupted",
          "java/lang/Thread.onSpinWait",
          "java/lang/Thread.yield",
          "java/lang/Thread.startVirtualThread",
          "java/lang/Thread$Builder$OfPlatform.start",
          "java/util/concurrent/locks/LockSupport.parkNanos",
          "java/util/concurrent/locks/LockSupport.unpark",
          "dev/tutti/os/Linux.futexWait",
          "dev/tutti/os/Linux.futexWake",
          "dev/tutti/os/Linux.readProcess");

  /** The run under way. */
  static World world;

  private Hooks() {}

  /** Precedes each access to memory that threads share. */
  public static void interleave() {
    Task task = Task.current;
    if (task != null && !task.holdsMonitor()) {
      task.machine.step(task);
    }
  }

  /** Precedes each synchronized block, and starts each synchronized method. */
  public static void lock(Object monitor) {
    if (Task.current != null) {
      Task.current.enter(monitor);
    }
  }

  public static long nanoTime() {
    interleave();
    return world.scenario.epochNanos + world.scheduler.now();
  }

  public static Thread currentThread() {
    return Task.current;
  }

  public static boolean interrupted() {
    return Task.current.clearInterrupt();
  }

  public static void onSpinWait() {
    interleave();
  }

  @SuppressWarnings("NamedLikeContextualKeyword") // It has the name of what it replaces.
  public static void yield() {
    Task.current.pass(1 + world.scheduler.random.nextLong(world.scenario.yieldNanos));
  }

  public static Thread startVirtualThread(Runnable body) {
    return Task.current.machine.spawn(body);
  }

  public static Thread start(Thread.Builder.OfPlatform builder, Runnable body) {
    return startVirtualThread(body);
  }

  public static void parkNanos(long nanos) {
    Task.current.park(nanos);
  }

  public static void unpark(Thread thread) {
    if (thread != null) {
      ((Task) thread).unpark();
    }
  }

  public static void futexWait(
      MemorySegment memory, long at, int value, long nanos, MemorySegment scratch) {
    interleave();
    boolean sleeps = memory.get(JAVA_INT, at) == value;
    Task.current.futex = sleeps ? memory.address() + at : 0;
    Task.current.pass(!sleeps ? 0 : world.scenario.onlyRingsWake ? Scheduler.NEVER : nanos);
  }

  public static void futexWake(MemorySegment memory, long at) {
    for (Task task : world.tasks) {
      if (task.futex == memory.address() + at) {
        task.wakeFromFutex();
        return;
      }
    }
  }

  public static boolean readProcess(
      long pid, long address, MemorySegment target, long at, int bytes, MemorySegment scratch) {
    interleave();
    if (world.machines.get((int) pid).hasEnded()) {
      return false;
    }
    world.mark("pulled loan");
    MemorySegment.copy(MemorySegment.ofAddress(address).reinterpret(bytes), 0, target, at, bytes);
    return true;
  }

  public static System.Logger getLogger(String name) {
    return new System.Logger() {
      @Override
      public String getName() {
        return name;
      }

      @Override
      public boolean isLoggable(Level level) {
        return true;
      }

      @Override
      public void log(Level level, ResourceBundle bundle, String message, Throwable thrown) {
        world.mark("warning");
        world.note(name, message);
      }

      @Override
      public void log(Level level, ResourceBundle bundle, String format, Object... values) {
        log(level, bundle, format, (Throwable) null);
      }
    };
  }
}
