package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.control.Stall;
import dev.tutti.device.Allocation;
import dev.tutti.device.Backend;
import dev.tutti.device.Device;
import dev.tutti.device.LaunchOrder;
import dev.tutti.device.Lease;
import dev.tutti.device.Order;
import dev.tutti.device.Workspace;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An engine's calls on the memory of its one device. It is made by the first of them. */
final class DeviceCalls {
  /** Below Tutti's other tags. */
  private static final int FIRST_SLICE_TAG = -16;

  /** A back end often sees a death first, but only the watchdog can name the rank. */
  private static final long DIAGNOSIS_NANOS = 600_000_000;

  /** With the time to notice a death, this keeps its error within a second. */
  private static final long STOPPING_NANOS = 700_000_000;

  /** An aborted kernel leaves its peers with garbage, so the news of the failure goes ahead. */
  private static final long HEAD_START_NANOS = 100_000_000;

  /** Well below what fills the queues of the driver or the back end. */
  private static final int MAX_LAUNCHED = 64;

  final Workspace workspace;
  final HostRounds rounds;
  final DevicePath path;

  private final Engine engine;
  private final Queue<DeviceCollective> launched = new ArrayDeque<>();
  private final List<DeviceMessage> messages = new ArrayList<>();
  private final Queue<LaunchOrder.Ticket> tickets = new ArrayDeque<>();
  private final Queue<Lease> held = new ArrayDeque<>();

  /** The stream of the last launch, which the back end runs after all earlier ones. */
  private long lastStream;

  private boolean launching;
  private int messagesPosted;
  private @Nullable IllegalStateException backendFailure;
  private long failedAt;

  /** Null until the group fails or closes, and then done once the device has stopped. */
  private @Nullable CompletableFuture<Void> stopped;

  DeviceCalls(Engine engine, Device device) {
    this.engine = engine;
    workspace = new Workspace(device, engine.wiring.neighbours().heap().newArena());
    rounds = new HostRounds(engine);
    path = new DevicePath(device, rounds, engine.wiring);
  }

  /** Takes note of a collective as it is made. They {@link #start} in the same order. */
  void expect(Call call) {
    hold(call.in);
    hold(call.out);
    tickets.add(engine.wiring.deviceSettings().launchOrder().take(call.allocation()));
  }

  DeviceCollective start(Request<?> request, Call call) {
    return new DeviceCollective(this, engine.wiring, request, call);
  }

  /**
   * Returns whether the collective that is first in line may go to the back end. A driver that
   * blocked would keep the turn, and then nothing could abort the kernel that it waits for.
   *
   * @param allocates whether it may need memory, which the driver can make wait for any kernel
   */
  boolean mayLaunch(boolean allocates) {
    return launched.size() < (allocates ? 1 : MAX_LAUNCHED) && tickets.element().isDue();
  }

  /** Lets other groups' later calls pass the collective that is first in line. */
  void surrenderTicket() {
    tickets.remove().surrender();
  }

  void post(Transfer transfer) {
    int sliceTag = FIRST_SLICE_TAG - (messagesPosted++ & ((1 << 30) - 1));
    messages.add(new DeviceMessage(this, engine, transfer, sliceTag));
  }

  /** Keeps a buffer's memory until {@link #release}, whatever its arena does. */
  void hold(Buffer buffer) {
    Allocation allocation = buffer.allocation();
    if (allocation != null) {
      allocation.lease().hold();
      held.add(allocation.lease());
    }
  }

  void release(Buffer buffer) {
    Allocation allocation = buffer.allocation();
    if (allocation != null && held.remove(allocation.lease())) {
      allocation.lease().release();
    }
  }

  void launch(Backend backend, Order order) {
    lastStream = order.stream();
    launching = true;
    try {
      backend.launch(order);
    } catch (IllegalStateException failure) {
      noteFailure(failure);
    }
  }

  /** As {@link Backend#isIdle}, but a failure is thrown only if no other cause turns up. */
  boolean isIdle(Backend backend) {
    try {
      return backendFailure == null && backend.isIdle();
    } catch (IllegalStateException failure) {
      noteFailure(failure);
      return false;
    }
  }

  private void noteFailure(IllegalStateException failure) {
    if (backendFailure == null) {
      backendFailure = failure;
      failedAt = System.nanoTime();
    }
  }

  boolean isFailing() {
    return backendFailure != null;
  }

  /** Takes over a collective that is queued on its stream. */
  void awaitEnd(DeviceCollective collective) {
    launching = false;
    launched.add(collective);
  }

  boolean hasMessages() {
    return !messages.isEmpty();
  }

  boolean hasLaunched() {
    return !launched.isEmpty();
  }

  /** Advances all but the collective that is first in line, and returns whether any got on. */
  boolean advance() {
    if (backendFailure != null && System.nanoTime() - failedAt > DIAGNOSIS_NANOS) {
      throw backendFailure;
    }
    boolean moved = false;
    while (hasLaunched() && launched.element().endIfRun()) {
      launched.remove();
      moved = true;
    }
    int kept = 0;
    for (int index = 0; index < messages.size(); index++) {
      DeviceMessage message = messages.get(index);
      long before = message.position();
      boolean ended = message.advance();
      moved |= ended || message.position() != before;
      messages.set(kept, message);
      kept += ended ? 0 : 1;
    }
    while (messages.size() > kept) {
      messages.removeLast();
    }
    return moved;
  }

  /** Returns whether anything waits for the device, which rings no doorbell. */
  boolean awaitsDevice() {
    return hasLaunched() || messages.stream().anyMatch(DeviceMessage::awaitsDevice);
  }

  /** Also looks for a failure of the back end, which may leave its kernels waiting. */
  void describe(Stall stall) {
    if (hasLaunched()) {
      launched.element().describe(stall);
      isIdle(requireNonNull(path.backend()));
    }
    messages.forEach(message -> message.describe(stall));
  }

  /** Stops the device's work on callers' memory. The driver may hang, so the wait is bounded. */
  void abandon() {
    if (stopped == null) {
      await(stop(true), STOPPING_NANOS);
    }
  }

  void close(long graceNanos) {
    CompletableFuture<Void> idle =
        stopped == null ? stop(engine.wiring.watchdog().hasFailed()) : stopped;
    await(idle.thenRunAsync(workspace::close, this::inBackground), graceNanos);
  }

  private CompletableFuture<Void> stop(boolean aborts) {
    // With several ranks in a process, an abort can return before its kernels have ended.
    OptionalLong end = launching || hasLaunched() ? markIfPossible() : OptionalLong.empty();
    launched.clear();
    messages.clear();
    tickets.forEach(LaunchOrder.Ticket::surrender);
    Optional<Backend> backend = Optional.ofNullable(path.backend());
    List<Lease> leases = List.copyOf(held);
    stopped =
        CompletableFuture.runAsync(
            () -> {
              LockSupport.parkNanos(end.isPresent() ? HEAD_START_NANOS : 0);
              backend.ifPresent(aborts ? Backend::abort : Backend::close);
              end.ifPresent(workspace::await);
              workspace.quiesce();
              leases.forEach(Lease::release);
            },
            this::inBackground);
    return stopped;
  }

  private OptionalLong markIfPossible() {
    try {
      return OptionalLong.of(workspace.mark(lastStream));
    } catch (IllegalStateException deviceHasFailed) {
      return OptionalLong.empty();
    }
  }

  private void inBackground(Runnable action) {
    Thread.ofPlatform().daemon().name("tutti-device-" + rank()).start(action);
  }

  private void await(CompletableFuture<Void> work, long limitNanos) {
    Throwable trouble =
        work.copy().orTimeout(limitNanos, TimeUnit.NANOSECONDS).handle((_, e) -> e).join();
    if (trouble != null) {
      System.getLogger("dev.tutti")
          .log(
              System.Logger.Level.WARNING,
              "The GPU of rank %d has not confirmed the end of its calls, so their memory stays allocated: %s"
                  .formatted(rank(), trouble));
    }
  }

  private int rank() {
    return engine.wiring.rank();
  }
}
