package dev.tutti.spark;

import dev.tutti.Communicator;
import dev.tutti.PeerFailedException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.jspecify.annotations.Nullable;

/** Ties a communicator to the life of a Spark task, so that no rank waits for a task that ended. */
final class RankTask {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
  private static final long CULPRIT_LEAD_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final TaskContext context;
  private final Thread thread = Thread.currentThread();
  private volatile @Nullable Communicator comm;
  private boolean watched = true;
  private boolean interrupted;

  private RankTask(TaskContext context) {
    this.context = context;
  }

  /** Returns the calling task's communicator, which is closed when the task ends. */
  static Communicator join(BarrierTaskContext context, JobSettings settings) {
    RankTask task = new RankTask(context);
    context.addTaskFailureListener((TaskFailureListener) (_, cause) -> task.fail(cause));
    context.addTaskCompletionListener((TaskCompletionListener) _ -> task.end());
    Thread.ofPlatform().daemon().name("tutti-task-" + context.taskAttemptId()).start(task::watch);
    Communicator comm = Meeting.connect(context, settings);
    task.comm = comm;
    return comm;
  }

  /** By default Spark kills a task by setting a flag, which no blocked call would see. */
  private void watch() {
    while (!freeIfKilled()) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  /** Returns whether the watch is over. */
  private synchronized boolean freeIfKilled() {
    if (watched && context.isInterrupted()) {
      abort();
      // For the waits that an abort does not reach: at start-up, and in groups split from this one.
      thread.interrupt();
      interrupted = true;
      watched = false;
    }
    return !watched;
  }

  private void abort() {
    Communicator joined = comm;
    if (joined != null) {
      joined.abort();
    }
  }

  /**
   * Spark reports only a stage's first failure. So a rank that merely lost a peer lets that peer's
   * own exception arrive first, upon which Spark kills this task.
   */
  private void fail(Throwable cause) {
    abort();
    if (ExceptionUtils.indexOfType(cause, PeerFailedException.class) >= 0) {
      long startNanos = System.nanoTime();
      while (!context.isInterrupted() && System.nanoTime() - startNanos < CULPRIT_LEAD_NANOS) {
        LockSupport.parkNanos(POLL_NANOS);
      }
    }
  }

  private void end() {
    try {
      Communicator joined = comm;
      if (joined != null) {
        joined.close();
      }
    } finally {
      endWatch();
    }
  }

  /** The thread is Spark's, and goes on to report this task and run others. */
  private synchronized void endWatch() {
    watched = false;
    if (interrupted) {
      Thread.interrupted();
    }
  }
}
