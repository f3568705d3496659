package dev.tutti.trace;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.GcInfo;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import javax.management.ListenerNotFoundException;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/**
 * Records one collector's pauses, which the JVM reports in whole milliseconds on a thread of its
 * own. It needs the module jdk.management.
 */
final class PauseWatcher implements NotificationListener {
  /** Bounds the wait for reports, since any other listener can hold up the JVM's thread. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(5);

  private final GarbageCollectorMXBean collector;
  private final TraceFile file;
  private final long jvmStartNanos;
  private long recorded;

  private PauseWatcher(GarbageCollectorMXBean collector, TraceFile file, long jvmStartNanos) {
    this.collector = collector;
    this.file = file;
    this.jvmStartNanos = jvmStartNanos;
  }

  /** Watches every collector, and returns what stops that. */
  static Runnable watchAll(TraceFile file, Origin origin) {
    long epochNanos = MILLISECONDS.toNanos(ManagementFactory.getRuntimeMXBean().getStartTime());
    // That time and the pauses' are both rounded down, by half a millisecond on average.
    long jvmStartNanos =
        origin.nanos() - (origin.epochNanos() - epochNanos) + MILLISECONDS.toNanos(1);
    List<PauseWatcher> watchers = new ArrayList<>();
    for (var collector : ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class)) {
      // ZGC and Shenandoah report their concurrent cycles beside their pauses.
      if (!collector.getName().endsWith("Cycles")) {
        watchers.add(new PauseWatcher(collector, file, jvmStartNanos));
      }
    }
    watchers.forEach(PauseWatcher::start);
    return () -> {
      long deadline = System.nanoTime() + PATIENCE_NANOS;
      watchers.forEach(watcher -> watcher.stop(deadline));
    };
  }

  private synchronized void start() {
    // In this order, each pause that is counted later is also reported.
    ((NotificationEmitter) collector).addNotificationListener(this, null, null);
    recorded = collector.getCollectionCount();
  }

  @Override
  public void handleNotification(Notification notification, @Nullable Object unused) {
    CompositeData data = (CompositeData) notification.getUserData();
    record(GarbageCollectionNotificationInfo.from(data).getGcInfo());
  }

  private synchronized void record(GcInfo pause) {
    if (pause.getId() > recorded) {
      recorded = pause.getId();
      file.addPause(
          jvmStartNanos + MILLISECONDS.toNanos(pause.getStartTime()),
          jvmStartNanos + MILLISECONDS.toNanos(pause.getEndTime()));
      notifyAll();
    }
  }

  private void stop(long deadline) {
    awaitReports(collector.getCollectionCount(), deadline);
    try {
      ((NotificationEmitter) collector).removeNotificationListener(this);
    } catch (ListenerNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The reports come in order, but lag far behind pauses that follow each other closely. */
  private synchronized void awaitReports(long pauses, long deadline) {
    try {
      while (recorded < pauses && deadline - System.nanoTime() > 0) {
        NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
