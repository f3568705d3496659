package dev.tutti.transfer;

import dev.tutti.device.Allocation;
import dev.tutti.device.Device;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Starts a run on another route, after what was queued on its spans' streams at its posting. */
final class OrderedRoute implements Route {
  private static final long POLL_NANOS = 20_000;

  private record Mark(Device device, long event) {}

  private final Node node;
  private final Lane lane;
  private final Route route;
  private final List<Allocation> streams;

  OrderedRoute(Node node, Lane lane, Route route, List<Allocation> spans) {
    this.node = node;
    this.lane = lane;
    this.route = route;
    Map<List<Long>, Allocation> distinct = new HashMap<>();
    spans.forEach(span -> distinct.put(List.of((long) span.deviceIndex(), span.stream()), span));
    streams = List.copyOf(distinct.values());
  }

  @Override
  public String name() {
    return route.name();
  }

  @Override
  public long maxPieceBytes() {
    return route.maxPieceBytes();
  }

  @Override
  public void start(Run run) {
    List<Mark> marks = new ArrayList<>();
    try {
      for (Allocation span : streams) {
        marks.add(new Mark(span.device(), span.device().openEvent()));
        span.device().record(marks.getLast().event, span.stream());
      }
    } catch (IllegalStateException e) {
      run.lockAndStop(node.devices.failure(e));
    }
    lane.add(run, () -> startAfter(marks, run));
  }

  /** A run that has been stopped is started too, since its route then ends it. */
  private void startAfter(List<Mark> marks, Run run) {
    try {
      long deadline = System.nanoTime() + node.settings.timeoutNanos();
      for (Mark mark : marks) {
        await(mark, run, deadline);
        mark.device.closeEvent(mark.event);
      }
    } catch (IllegalStateException e) {
      run.lockAndStop(node.devices.failure(e));
    }
    route.start(run);
  }

  private void await(Mark mark, Run run, long deadline) {
    while (!run.isStopped() && !mark.device.hasPassed(mark.event)) {
      if (System.nanoTime() - deadline > 0) {
        run.lockAndStop(node.timeout("the work queued on a span's stream has not ended"));
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  @Override
  public void withdraw(Run run) {
    Runnable waiting = lane.remove(run);
    if (waiting == null) {
      route.withdraw(run);
    } else {
      Thread.startVirtualThread(waiting);
    }
  }

  @Override
  public boolean drive() {
    return route.drive();
  }
}
