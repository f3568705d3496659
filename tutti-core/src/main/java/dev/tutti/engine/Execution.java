package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.ReduceOp;
import dev.tutti.control.CallLog;
import dev.tutti.control.Stall;
import dev.tutti.control.Watchdog;
import dev.tutti.schedule.Shape;
import dev.tutti.transport.Channel;
import dev.tutti.transport.Lane;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the plan of the collective that is running. Blocks are cut into slices that fit a
 * slot, and at each <em>tick</em> every instruction works on one slice: the tick's, less its lag.
 */
final class Execution implements AutoCloseable {
  /** How much a long call does before the engine gets a chance to serve messages. */
  private static final int TICKS_A_TURN = 16;

  private static final int LINE_BYTES = 64;

  /** The running call. Plans are bound to its buffers. */
  final Call call = new Call();

  private final Watchdog watchdog;
  private final Planner planner;
  private final Arithmetic arithmetic;
  private final Ledger ledger;
  private final LoanAdvisor[] advisors =
      Arrays.stream(Collective.values())
          .map(collective -> new LoanAdvisor(Shape.of(collective).reduces()))
          .toArray(LoanAdvisor[]::new);
  private final int slotBytes;
  private final CallLog.Entry name;

  // What the last call was planned for, which the next often matches.
  private long plannedSignature = -1;
  private long plannedBytes;
  private boolean plannedInPlace;
  private @Nullable ReduceOp plannedOp;
  private String algorithm = "";
  private Move @Nullable [] moves;
  private Instruction[] instructions = {};
  private long partBytes;
  private int sliceBytes;
  private long slices;
  private long ticks;
  private boolean mayLend;

  private boolean lends;
  private long tick;
  private int next;
  private int awaited;

  Execution(Wiring wiring) {
    watchdog = wiring.watchdog();
    planner = new Planner(wiring, call);
    arithmetic = new Arithmetic(wiring);
    ledger = new Ledger(wiring);
    slotBytes = wiring.links().slotBytes(Lane.COLLECTIVES);
    name = wiring.log().new Entry(0);
  }

  /** Starts what {@link #call} now holds. */
  @SuppressWarnings("ReferenceEquality") // Two operators of one name may differ in their code.
  void start() {
    if (call.signature != plannedSignature
        || call.blockBytes != plannedBytes
        || call.inPlace != plannedInPlace
        || call.op != plannedOp) {
      plan();
    }
    call.in.cutEvenly(partBytes);
    call.out.cutEvenly(partBytes);
    lends =
        mayLend && call.in.isNative() && advisors[call.collective.ordinal()].approves(partBytes);
    tick = 0;
    next = 0;
  }

  private void plan() {
    Plan plan = planner.plan();
    arithmetic.configure(call);
    int itemBytes = arithmetic.itemBytes();
    int room = (slotBytes / plan.widestMessage) >> arithmetic.widening();
    int grain = LINE_BYTES % itemBytes == 0 && room >= LINE_BYTES ? LINE_BYTES : itemBytes;
    partBytes =
        plan.parts == 1
            ? call.blockBytes
            : Math.ceilDiv(call.blockBytes, (long) plan.parts * grain) * grain;
    sliceBytes = room - room % grain;
    slices = Math.max(1, Math.ceilDiv(partBytes, sliceBytes));
    ticks = slices == 1 ? 1 : slices + plan.lastLag();
    algorithm = plan.algorithm.name();
    instructions = plan.instructions;
    moves = slices == 1 ? plan.moves : null;
    mayLend = plan.lends && partBytes >= Loan.MIN_BYTES;
    plannedSignature = call.signature;
    plannedBytes = call.blockBytes;
    plannedInPlace = call.inPlace;
    plannedOp = call.op;
  }

  /**
   * Runs until the call ends, must wait, or has had its turn. Returns whether it has ended.
   *
   * @param patience as in {@link Channel#poll}
   */
  boolean advance(int patience) {
    Instruction[] program = instructions;
    while (tick < ticks) {
      for (int index = next; index < program.length; index++) {
        Instruction step = program[index];
        // Lags never fall, so a single slice runs in the order written.
        long slice = slices == 1 ? 0 : tick - step.lag;
        if (slice >= 0
            && slice < slices
            && !step.elided
            && !run(step, slice * sliceBytes, patience)) {
          next = index;
          return false;
        }
      }
      next = 0;
      if (++tick % TICKS_A_TURN == 0) {
        return false;
      }
    }
    return !ledger.isOpen() || ledger.settle(call.stamp, name());
  }

  /** Returns the name of the algorithm of the call that started last. */
  String algorithm() {
    return algorithm;
  }

  /** Returns the call that started last as moves, if it can be put so. */
  Move @Nullable [] moves() {
    return moves;
  }

  /** Returns a number that changes whenever the call gets on. */
  long position() {
    return tick * instructions.length + next + ledger.position();
  }

  private boolean run(Instruction step, long start, int patience) {
    Port sizer = step.sizer;
    long blockBytes = sizer == null ? partBytes : sizer.buffer.blockBytes(sizer.index);
    int bytes = (int) Math.max(0, Math.min(blockBytes - start, sliceBytes));
    Port[] ports = step.ports;
    if (start == 0) {
      if (lends && step.lends) {
        if (!hasRoom(step)) {
          return false;
        }
        if (ledger.lend(
            step, blockBytes, !Shape.of(call.collective).reduces(), call.stamp + blockBytes)) {
          return true;
        }
      }
    } else if (bytes == 0) {
      ports = step.packedPorts;
    }
    for (Port port : ports) {
      if (!locate(step, port, start, bytes, blockBytes, patience)) {
        awaited = port.index;
        return step.elided;
      }
    }
    if (bytes > 0) {
      arithmetic.run(step, bytes);
    }
    if (ledger.isOpen()) {
      ledger.checkLenders();
    }
    for (Port port : ports) {
      if (port.route == Port.Route.SEND && port.endsMessage()) {
        port.channel().commit(Ledger.DATA, tag(port, blockBytes));
      } else if (port.route == Port.Route.RECEIVE && port.endsMessage()) {
        port.channel().release();
      }
    }
    return true;
  }

  private boolean hasRoom(Instruction step) {
    for (Port target : step.targets) {
      if (target.channel().claim(Ledger.LOAN_BYTES) == Channel.NONE) {
        awaited = target.index;
        return false;
      }
    }
    return true;
  }

  /** Points a port at its slice. Returns false if it must wait, or if the step has been elided. */
  private boolean locate(
      Instruction step, Port port, long start, int bytes, long blockBytes, int patience) {
    switch (port.route) {
      case BLOCK -> port.at = port.buffer.blockStart(port.index) + start;
      case SCRATCH -> port.at = (long) port.index * pieceBytes(start);
      case SEND -> {
        return claim(port, start, bytes);
      }
      case RECEIVE -> {
        return receive(step, port, start, bytes, blockBytes, patience);
      }
      case MAPPED -> port.at = port.base + start;
      case PULLED -> ledger.pullSlice(port, start, bytes);
    }
    return true;
  }

  private boolean receive(
      Instruction step, Port port, long start, int bytes, long blockBytes, int patience) {
    Channel channel = port.channel();
    long at = channel.poll(patience);
    if (at == Channel.NONE) {
      return false;
    }
    if (channel.tag() != tag(port, blockBytes) || channel.kind() > Ledger.LOAN) {
      throw watchdog.wrongTag(port.index, name(), blockBytes, channel.tag() - call.stamp);
    }
    if (channel.kind() == Ledger.LOAN) {
      return ledger.borrow(step, port, at, blockBytes)
          && !step.elided
          && locate(step, port, start, bytes, blockBytes, patience);
    }
    port.buffer.wrap(channel.inbound());
    port.at = port.piece == 0 ? at : at + (long) port.piece * pieceBytes(start);
    return true;
  }

  private boolean claim(Port port, long start, int bytes) {
    int each =
        port.pieces > 1 ? pieceBytes(start) : port.partial ? bytes << arithmetic.widening() : bytes;
    long at = port.channel().claim(each * port.pieces);
    port.buffer.wrap(port.channel().outbound());
    port.at = at + (long) port.piece * each;
    return at != Channel.NONE;
  }

  /** Packed blocks have sizes that all ranks know, and which the stamp therefore covers. */
  private long tag(Port port, long blockBytes) {
    return port.pieces > 1 ? call.stamp : call.stamp + blockBytes;
  }

  /** Returns the room for one block's slice in scratch or in a packed message. */
  private int pieceBytes(long start) {
    return (int) Math.min(partBytes - start, sliceBytes) << arithmetic.widening();
  }

  private CallLog.Entry name() {
    name.moveTo(call.number);
    return name;
  }

  void describe(Stall stall) {
    stall.add(tick < ticks ? awaited : ledger.awaited(), name());
  }

  /** Lets go of the call's memory after a failure. */
  void abandon() {
    ledger.abandon();
    call.clear();
  }

  @Override
  public void close() {
    ledger.close();
  }
}
