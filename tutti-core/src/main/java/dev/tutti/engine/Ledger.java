package dev.tutti.engine;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.tutti.control.Watchdog;
import dev.tutti.memory.PeerMemory;
import dev.tutti.os.Native;
import dev.tutti.transport.Channel;
import dev.tutti.transport.Lane;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * The loans of one collective call, both ways. A loan is a step's first and only message. After the
 * last step, borrowers return what they borrowed, and lenders confirm what was pulled.
 */
final class Ledger implements AutoCloseable {
  static final int DATA = 0;

  /** The payload is the block's handle, and then the handle of the block that takes the reply. */
  static final int LOAN = 1;

  static final int LOAN_BYTES = 2 * Long.BYTES;

  private static final int RETURN = 2;
  private static final int CONFIRMATION = 3;

  private final Watchdog watchdog;
  private final Borrower borrower;
  private final List<Instruction> lent = new ArrayList<>();
  private final List<Instruction> elided = new ArrayList<>();
  private final List<Port> borrowers = new ArrayList<>();
  private final List<Port> borrowersWhoPull = new ArrayList<>();
  private final List<Port> lenders = new ArrayList<>();
  private final List<Port> lendersPulledFrom = new ArrayList<>();
  private final List<Port> replies = new ArrayList<>();
  private boolean open;
  private int phase;
  private int next;
  private int awaited;

  /** How much has been copied of the block that a step is running ahead with. */
  private long copied;

  Ledger(Wiring wiring) {
    watchdog = wiring.watchdog();
    borrower = new Borrower(wiring, Lane.COLLECTIVES);
  }

  boolean isOpen() {
    return open;
  }

  /** Returns the peer that {@link #settle} last stopped at. */
  int awaited() {
    return awaited;
  }

  /** Returns a number that changes as {@link #borrow} or {@link #settle} gets on. */
  long position() {
    return ((long) phase << Integer.SIZE) + next + copied;
  }

  /**
   * Lends a step's block if it can be lent, and returns whether it was. Each target's channel must
   * have room.
   */
  boolean lend(Instruction step, long blockBytes, boolean mayPull, long tag) {
    Loan loan = requireNonNull(step.loan);
    Port source = step.sources[0];
    if (!loan.begin(source.buffer, source.buffer.blockStart(source.index), blockBytes, mayPull)) {
      return false;
    }
    open = true;
    lent.add(step);
    elide(step);
    long replyHandle = step.reply == null ? Loan.NONE : inviteReply(step.reply, blockBytes);
    for (Port target : step.targets) {
      Channel channel = target.channel();
      long at = channel.claim(LOAN_BYTES);
      MemorySegment slot = Native.cast(channel.outbound());
      slot.set(JAVA_LONG_UNALIGNED, at, loan.handle());
      slot.set(JAVA_LONG_UNALIGNED, at + Long.BYTES, replyHandle);
      channel.commit(LOAN, tag);
      borrowers.add(target);
      if (Loan.isPulled(loan.handle())) {
        borrowersWhoPull.add(target);
      }
    }
    return true;
  }

  private long inviteReply(Instruction reply, long blockBytes) {
    Loan loan = requireNonNull(reply.loan);
    Port target = reply.targets[0];
    if (!loan.begin(target.buffer, target.buffer.blockStart(target.index), blockBytes, false)) {
      return Loan.NONE;
    }
    lent.add(reply);
    elide(reply);
    return loan.handle();
  }

  private void elide(Instruction step) {
    step.elided = true;
    elided.add(step);
  }

  /**
   * Takes the loan that a source's channel holds, and routes the step's ports to its blocks.
   * Returns false, and leaves the loan there, if it has had its turn at copying a long block.
   */
  boolean borrow(Instruction step, Port source, long at, long blockBytes) {
    Channel channel = source.channel();
    MemorySegment slot = Native.cast(channel.inbound());
    long handle = slot.get(JAVA_LONG_UNALIGNED, at);
    long replyHandle = slot.get(JAVA_LONG_UNALIGNED, at + Long.BYTES);
    if (step.mayRunAhead && !copyRun(source.index, handle, step.targets[0], blockBytes)) {
      return false;
    }
    channel.release();
    open = true;
    lenders.add(source);
    if (Loan.isPulled(handle)) {
      lendersPulledFrom.add(source);
    }
    if (step.mayRunAhead) {
      elide(step);
    } else if (Loan.isPulled(handle)) {
      source.route = Port.Route.PULLED;
      source.base = handle;
    } else {
      map(source, handle, blockBytes);
    }
    if (replyHandle != Loan.NONE) {
      Port reply = requireNonNull(step.replyTo(source.index));
      map(reply, replyHandle, blockBytes);
      replies.add(reply);
    }
    return true;
  }

  private boolean copyRun(int lender, long handle, Port target, long blockBytes) {
    long targetAt = target.buffer.blockStart(target.index);
    long done = borrower.copyRun(lender, handle, target.buffer, targetAt, blockBytes, copied);
    copied = done == blockBytes ? 0 : done;
    return done == blockBytes;
  }

  private void map(Port port, long handle, long blockBytes) {
    PeerMemory.Window window = borrower.map(port.index, handle, blockBytes);
    port.route = Port.Route.MAPPED;
    port.buffer.wrap(window.memory());
    port.base = handle - window.start();
  }

  void pullSlice(Port source, long start, int bytes) {
    source.buffer.wrap(borrower.stage(source.index, source.base + start, bytes));
    source.at = 0;
  }

  /** Must pass before anything made from a borrowed block is sent on, or the call returns. */
  void checkLenders() {
    borrower.checkLenders();
  }

  /** Goes on settling the loans, and returns whether it has finished. */
  boolean settle(long tag, Object call) {
    for (; phase < 4; phase++, next = 0) {
      boolean finished =
          switch (phase) {
            case 0 -> sendAll(lenders, RETURN, tag);
            case 1 -> receiveAll(borrowers, RETURN, tag, call) && endLoans();
            case 2 -> sendAll(borrowersWhoPull, CONFIRMATION, tag);
            default -> receiveAll(lendersPulledFrom, CONFIRMATION, tag, call);
          };
      if (!finished) {
        return false;
      }
    }
    reset();
    return true;
  }

  private boolean sendAll(List<Port> ports, int kind, long tag) {
    for (; next < ports.size(); next++) {
      Channel channel = ports.get(next).channel();
      if (channel.claim(0) == Channel.NONE) {
        awaited = ports.get(next).index;
        return false;
      }
      channel.commit(kind, tag);
    }
    return true;
  }

  private boolean receiveAll(List<Port> ports, int kind, long tag, Object call) {
    for (; next < ports.size(); next++) {
      Channel channel = ports.get(next).channel();
      awaited = ports.get(next).index;
      if (channel.poll(0) == Channel.NONE) {
        return false;
      }
      if (channel.kind() != kind || channel.tag() != tag) {
        throw watchdog.wrongTag(awaited, call, 0, -1);
      }
      channel.release();
    }
    return true;
  }

  private boolean endLoans() {
    for (int index = 0; index < lent.size(); index++) {
      requireNonNull(lent.get(index).loan).end();
    }
    return true;
  }

  /** Ends this rank's loans in a call that failed. */
  void abandon() {
    for (Instruction step : lent) {
      requireNonNull(step.loan).abandon(!step.lends);
    }
    copied = 0;
    reset();
  }

  private void reset() {
    for (int index = 0; index < elided.size(); index++) {
      elided.get(index).elided = false;
    }
    restore(lenders, Port.Route.RECEIVE);
    restore(replies, Port.Route.SEND);
    lent.clear();
    elided.clear();
    borrowers.clear();
    borrowersWhoPull.clear();
    lendersPulledFrom.clear();
    phase = 0;
    open = false;
  }

  private static void restore(List<Port> ports, Port.Route route) {
    for (int index = 0; index < ports.size(); index++) {
      ports.get(index).route = route;
    }
    ports.clear();
  }

  @Override
  public void close() {
    borrower.close();
  }
}
