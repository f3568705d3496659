package dev.tutti.trace;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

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
  private final GarbageCollectorMXBean collector;
  private final TraceFile file;
  private final long jvmStartNanos;
  private long recorded;

  private PauseWatcher(GarbageCollectorMXBean collector, TraceFile file, long jvmStartNanos) {
    this.collector = collector;
    this.file = file;
    this.jvmStartNanos = jvmStartNanos;
    recorded = collector.getCollectionCount();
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
        ((NotificationEmitter) collector).addNotificationListener(watchers.getLast(), null, null);
      }
    }
    return () -> watchers.forEach(PauseWatcher::stop);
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
    }
  }

  private synchronized void stop() {
    try {
      ((NotificationEmitter) collector).removeNotificationListener(this);
    } catch (ListenerNotFoundException e) {
      throw new IllegalStateException(e);
    }
    // The report of the last pause may still be on its way.
    if (collector.getCollectionCount() > recorded) {
      record(collector.getLastGcInfo());
    }
  }
}
