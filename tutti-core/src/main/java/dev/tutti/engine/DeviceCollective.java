package dev.tutti.engine;

import static java.util.Objects.requireNonNull;

import dev.tutti.Collective;
import dev.tutti.Span;
import dev.tutti.control.CallLog;
import dev.tutti.control.Stall;
import dev.tutti.device.Backend;
import dev.tutti.device.Pipeline;
import dev.tutti.schedule.Shape;
import org.jspecify.annotations.Nullable;

/**
 * One collective on device memory.
 *
 * <p>A back end checks nothing, and a mismatched call could hang it or overrun a buffer. So it gets
 * a call only after a round in host memory in which the ranks have compared stamps. The next
 * collective may start once this one is queued on its stream.
 */
final class DeviceCollective {
  private static final String STAGED = "staged";

  private enum Stage {
    SETTLE,
    AGREE,
    AWAIT_TURN,
    LAUNCH,
    AWAIT_EARLIER,
    STAGE
  }

  private final DeviceCalls calls;
  private final Wiring wiring;
  private final Request<?> request;
  private final Call call;
  private final DeviceOrder order;

  private Stage stage = Stage.SETTLE;
  private @Nullable Backend backend;
  private @Nullable Pipeline pipeline;

  /** From each rank: the size of its block for this one, and of its largest. */
  private long @Nullable [] sizes;

  private long largestBytes;
  private long scratch;
  private long mark;

  DeviceCollective(DeviceCalls calls, Wiring wiring, Request<?> request, Call call) {
    this.calls = calls;
    this.wiring = wiring;
    this.request = request;
    this.call = call;
    order = new DeviceOrder(call);
    largestBytes = call.blockBytes;
  }

  /** Does what can be done without waiting, and returns whether the next collective may start. */
  boolean advance() {
    if (stage == Stage.SETTLE && calls.path.settle(call, calls)) {
      startAgreeing();
    }
    if (stage == Stage.AGREE && calls.rounds.advance()) {
      checkSizes();
      stage = backend == null ? Stage.AWAIT_EARLIER : Stage.AWAIT_TURN;
    }
    if (stage == Stage.AWAIT_TURN && calls.mayLaunch(needsScratch())) {
      launch(requireNonNull(backend));
    }
    if (stage == Stage.LAUNCH && calls.isIdle(requireNonNull(backend))) {
      mark = calls.workspace.mark(order.stream());
      calls.surrenderTicket();
      calls.awaitEnd(this);
      return true;
    }
    if (stage == Stage.AWAIT_EARLIER && !calls.hasLaunched()) {
      pipeline =
          new StagedCollective(call, largestBytes, calls.workspace, calls.rounds, wiring).pipeline;
      stage = Stage.STAGE;
    }
    if (pipeline != null && pipeline.advance()) {
      complete(STAGED);
      return true;
    }
    return false;
  }

  private void startAgreeing() {
    backend = calls.path.backendFor(call);
    stage = Stage.AGREE;
    if (backend == null) {
      calls.surrenderTicket();
    }
    if (!Shape.of(call.collective).sizesAreCommon()) {
      long[] own = new long[2 * wiring.ranks()];
      for (int peer = 0; peer < wiring.ranks(); peer++) {
        own[2 * peer] = order.bytesFor(peer);
        own[2 * peer + 1] = call.blockBytes;
      }
      sizes = own;
      calls.rounds.start(call, Collective.ALL_TO_ALL, Span.of(own), Span.of(own));
    } else if (backend != null) {
      calls.rounds.start(call, Collective.BARRIER, null, null);
    }
  }

  private void checkSizes() {
    long[] theirs = sizes;
    for (int peer = 0; theirs != null && peer < wiring.ranks(); peer++) {
      if (theirs[2 * peer] != order.bytesFrom(peer)) {
        throw wiring.watchdog().wrongTag(peer, name(), order.bytesFrom(peer), theirs[2 * peer]);
      }
      largestBytes = Math.max(largestBytes, theirs[2 * peer + 1]);
    }
  }

  /** Sends and receives run together, so a block could be overwritten before it has left. */
  private boolean needsScratch() {
    Shape shape = Shape.of(call.collective);
    return call.inPlace && shape.inPerRank() && shape.outPerRank();
  }

  private void launch(Backend launcher) {
    if (needsScratch()) {
      scratch = calls.workspace.takeScratch(call.in.bytes());
      calls.workspace.device.copy(order.in(), scratch, call.in.bytes(), order.stream());
      order.moveInput(scratch);
    }
    // Its kernel holds up the stream, and the caller may wait for that in the driver and not here.
    request.watch();
    calls.launch(launcher, order);
    stage = Stage.LAUNCH;
  }

  /** Completes a launched call if its stream has run it, and returns whether it has. */
  boolean endIfRun() {
    if (calls.isFailing() || !calls.workspace.consume(mark)) {
      return false;
    }
    // A back end's kernel also ends when it gives up, or a peer's does.
    wiring.watchdog().check();
    Backend launcher = requireNonNull(backend);
    calls.isIdle(launcher);
    if (calls.isFailing()) {
      return false;
    }
    if (scratch != 0) {
      calls.workspace.giveScratch(scratch, call.in.bytes());
    }
    complete(launcher.name());
    return true;
  }

  private void complete(String algorithm) {
    calls.release(call.in);
    calls.release(call.out);
    request.algorithm = algorithm;
    request.completePart();
  }

  boolean awaitsDevice() {
    return pipeline == null ? !calls.rounds.isRunning() : !pipeline.awaitsOnlyPeers();
  }

  /** Returns a number that changes whenever it gets on. */
  long position() {
    return calls.rounds.position()
        + ((stage.ordinal() + (pipeline == null ? 0 : pipeline.position())) << 20);
  }

  void describe(Stall stall) {
    if (calls.rounds.isRunning()) {
      calls.rounds.describe(stall);
    } else {
      stall.addOwn(name());
    }
  }

  private CallLog.Entry name() {
    return wiring.log().new Entry(call.number);
  }
}
