package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.TuttiException;
import dev.tutti.control.GroupFailed;
import dev.tutti.control.Stall;
import dev.tutti.control.Watchdog;
import dev.tutti.device.Allocation;
import dev.tutti.transport.Links;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/**
 * Advances one rank's calls on one group, for whichever thread has its {@link Turn}. Collectives
 * run one at a time in the order of their calls, and messages run beside them.
 *
 * <p>Whatever is thrown while it advances fails the group, and with it every call under way.
 */
public final class Engine {
  /** What a thread waits for. */
  interface Wait {
    boolean isOver();

    /** Adds the ranks that it needs, unless the execution or the mailbox knows of them. */
    default void describe(Stall stall) {}
  }

  /** Checking for a mismatch any sooner would only disturb a peer that is about to answer. */
  private static final long PATIENT_NANOS = 500_000;

  static final long NO_LIMIT = Long.MAX_VALUE;

  final Wiring wiring;
  final Execution execution;
  final Mailbox mailbox;
  final Drivers drivers;
  final DeviceSeat devices = new DeviceSeat(this);

  private final Links links;
  private final Watchdog watchdog;
  private final Turn turn;
  private final Waiter waiter;

  private final Stall stall = new Stall();
  private final Chain<Request<?>> requests = new Chain<>();
  private final Lineup lineup;

  private final Wait flushed =
      new Wait() {
        @Override
        public boolean isOver() {
          return links.unflushedPeer() < 0;
        }

        @Override
        public void describe(Stall stall) {
          stall.addReader(links.unflushedPeer());
        }
      };
  private final Wait collectivesAreDone = this::isFreeForCollective;

  /** Read by the progress thread as a hint, without the turn. */
  private boolean hasRequests;

  /** Whether the group's failure ended work under way, of which the program must hear. */
  private boolean hasLostWork;

  public Engine(Wiring wiring) {
    this.wiring = wiring;
    links = wiring.links();
    watchdog = wiring.watchdog();
    execution = new Execution(wiring);
    lineup = new Lineup(this, execution);
    mailbox = new Mailbox(wiring);
    turn = new Turn(this::wakeDriver);
    waiter = new Waiter(links, wiring.crowded());
    drivers = new Drivers(this, turn);
  }

  void wakeDriver() {
    try {
      wiring.links().doorbell().ring();
    } catch (IllegalStateException closedMeanwhile) {
      // Then there is no driver left to wake.
    }
  }

  /** Takes the turn for a call, which must end with {@link #leave}. */
  void enter() {
    turn.takeToCall();
    if (watchdog.hasFailed()) {
      try {
        throw fail(new GroupFailed());
      } finally {
        turn.release();
      }
    }
  }

  /** Gives up the turn, as a caller or a driver. */
  void leave() {
    waiter.stop();
    links.handOver();
    turn.release();
  }

  int patience() {
    return waiter.patience();
  }

  boolean isFreeForCollective() {
    return lineup.isEmpty();
  }

  /** As {@link dev.tutti.Communicator#devicePath}. */
  public Optional<String> devicePath() {
    return devices.path();
  }

  /** Starts a send or a receive. */
  void post(Transfer transfer) {
    Allocation allocation = transfer.buffer.allocation();
    if (allocation == null) {
      mailbox.post(transfer);
    } else {
      devices.callsFor(allocation).post(transfer);
    }
  }

  /**
   * Runs a call to its end: the execution's own, or another after those that were called earlier.
   */
  void runCollective(Call call, long timeoutNanos) {
    boolean follows = !lineup.isEmpty();
    if (follows) {
      waitUntil(collectivesAreDone, timeoutNanos);
      execution.call.assign(call);
    }
    execution.start();
    if (!execution.advance(waiter.patience())) {
      lineup.adoptRunning();
      waitUntil(collectivesAreDone, timeoutNanos);
    } else if (follows) {
      execution.call.clear();
    }
    flush(timeoutNanos);
  }

  /** Ends a blocking call. What it sent will then arrive even if this process exits. */
  void flush(long timeoutNanos) {
    if (links.unflushedPeer() >= 0) {
      waitUntil(flushed, timeoutNanos);
    }
  }

  /** Waits as the caller, who keeps the turn throughout. */
  void waitUntil(Wait finished, long timeoutNanos) {
    waiter.reset();
    drive(finished, timeoutNanos, NO_LIMIT, false);
  }

  /** Takes on a request, which the caller then gives its parts. */
  void adopt(Request<?> request) {
    requests.add(request);
    hasRequests = true;
    waiter.reset();
  }

  void enqueue(Request<?> request) {
    lineup.add(request);
  }

  /**
   * Starts a request, gives it a push, and leaves the rest to the progress thread. A failure is the
   * request's to report.
   */
  void submit(Request<?> request, boolean urgent, Runnable start) {
    adopt(request);
    try {
      start.run();
      advance();
      if (hasRequests) {
        drivers.progressThread.ensureRunning();
      }
    } catch (RuntimeException | Error thrown) {
      abandon(thrown);
    }
    if (urgent && hasRequests) {
      drivers.progressThread.hurry();
    }
  }

  void retire(Request<?> request) {
    requests.remove(request);
    hasRequests = !requests.isEmpty();
  }

  /** Does what can be done without waiting, and returns whether that was anything. */
  private boolean advance() {
    boolean moved = mailbox.advance();
    moved |= links.flush();
    moved |= lineup.advance();
    return devices.advance() || moved;
  }

  /** As {@link #advance}, in a group that is still sound, noting any progress. */
  boolean step() {
    watchdog.check();
    boolean moved = advance();
    if (moved) {
      waiter.reset();
    }
    return moved;
  }

  /** The one wait loop. It returns when finished, or after {@code limitNanos}. */
  void drive(Wait finished, long timeoutNanos, long limitNanos, boolean background) {
    long start = limitNanos == NO_LIMIT ? 0 : System.nanoTime();
    while (!finished.isOver()) {
      if (!step() && !waiter.pause(background)) {
        long spent = limitNanos == NO_LIMIT ? 0 : System.nanoTime() - start;
        rest(
            finished,
            Math.min(timeoutNanos, watchedTimeoutNanos()),
            limitNanos - spent,
            background);
      }
      if (limitNanos != NO_LIMIT && System.nanoTime() - start >= limitNanos) {
        return;
      }
    }
  }

  private void rest(Wait wait, long timeoutNanos, long limitNanos, boolean background) {
    if (background) {
      Thread.interrupted();
    } else if (Thread.currentThread().isInterrupted()) {
      throw interruption();
    }
    long stalledNanos = waiter.stalledNanos();
    if (timeoutNanos == NO_LIMIT) {
      waiter.restartClock();
    } else if (stalledNanos >= Math.min(PATIENT_NANOS, timeoutNanos)) {
      stall.clear();
      wait.describe(stall);
      lineup.describe(stall);
      mailbox.describe(stall);
      devices.describe(stall);
      watchdog.inspect(stall, stalledNanos, timeoutNanos);
    }
    long napNanos = Math.min(limitNanos, watchdog.deadlineFor(timeoutNanos) - stalledNanos);
    waiter.sleep(Math.clamp(napNanos, 0, devices.napNanos(lineup, stalledNanos)));
  }

  static RuntimeException interruption() {
    return new CancellationException("its thread was interrupted while it waited");
  }

  /** A request's deadline holds whichever thread drives. */
  private long watchedTimeoutNanos() {
    long least = NO_LIMIT;
    for (Request<?> request = requests.first(); request != null; request = request.next) {
      least = request.isWatched() ? Math.min(least, request.timeoutNanos) : least;
    }
    return least;
  }

  boolean hasRequests() {
    return hasRequests;
  }

  /** Fails the group from any thread. Whoever has the turn then fails the calls under way. */
  public void abort(Throwable cause) {
    try {
      watchdog.blame(cause);
    } catch (IllegalStateException closedMeanwhile) {
      // A group that this rank has left is no longer its to fail.
    }
  }

  /** Fails the group over something thrown during a call, and returns what to throw instead. */
  TuttiException fail(Throwable thrown) {
    abandon(thrown);
    return watchdog.report();
  }

  /** Fails the group, as if that had been reported, and runs an action while no call can. */
  public <T> T runFailed(Supplier<T> action) {
    turn.takeToCall();
    try {
      TuttiException _ = fail(new CancellationException("shrink() was called"));
      return action.get();
    } finally {
      leave();
    }
  }

  /** Fails the group over a disagreement found between calls, and returns what to throw. */
  public TuttiException failOverMismatch(String message) {
    enter();
    try {
      return fail(watchdog.mismatch(message));
    } finally {
      leave();
    }
  }

  /** Fails the group, and every call under way. */
  void abandon(Throwable thrown) {
    watchdog.blame(thrown);
    hasLostWork |= hasRequests;
    lineup.abandon();
    mailbox.abandon();
    devices.abandon();
    for (Request<?> request = requests.first(); request != null; request = requests.first()) {
      request.fail(watchdog::report);
    }
  }

  public boolean isClosed() {
    return turn.isClosed();
  }

  /**
   * Finishes the calls under way and leaves the group, unless it has already.
   *
   * @param graceNanos how long to wait for a peer that does nothing
   * @param release frees what the engine was wired to
   */
  public void close(long graceNanos, Runnable release) {
    if (turn.isClosed()) {
      return;
    }
    turn.takeToCall();
    try {
      finishOrAbandonRequests(graceNanos);
      watchdog.leave(graceNanos);
      if (hasLostWork) {
        watchdog.check();
      }
    } catch (RuntimeException | Error thrown) {
      boolean known = watchdog.isReported();
      TuttiException failure = fail(thrown);
      if (!known) {
        throw failure;
      }
    } finally {
      waiter.stop();
      turn.close();
      drivers.progressThread.hurry();
      execution.close();
      mailbox.close();
      devices.close(graceNanos);
      release.run();
    }
  }

  /** Throws nothing, since survivors that shrink wait for a rank that has not said it has left. */
  private void finishOrAbandonRequests(long graceNanos) {
    try {
      finishRequests(graceNanos);
    } catch (RuntimeException | Error thrown) {
      hasLostWork = true;
      abandon(thrown);
    }
  }

  private void finishRequests(long graceNanos) {
    if (!hasRequests) {
      return;
    }
    watchdog.check();
    advance();
    mailbox.cancelReceives(
        receive -> {
          String message = "the communicator was closed before a message came for " + receive;
          receive.stage = Transfer.Stage.DONE;
          requireNonNull(receive.request).fail(() -> new TuttiException(message));
        });
    for (Request<?> request = requests.first(); request != null; request = request.next) {
      request.watch();
    }
    waitUntil(() -> !hasRequests && mailbox.isIdle() && !devices.hasMessages(), graceNanos);
  }
}
