package dev.tutti.engine;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import dev.tutti.Communicator;
import dev.tutti.control.Stall;
import dev.tutti.engine.Transfer.Stage;
import dev.tutti.os.Native;
import dev.tutti.transport.Channel;
import dev.tutti.transport.Lane;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * The messages between this rank and one peer.
 *
 * <pre>
 *   short:      EAGER -&gt;                          ... &lt;- CREDIT
 *   long:       OFFER -&gt;   &lt;- ACCEPT   DATA -&gt; DATA -&gt; ...
 *   lent:       OFFER -&gt;   &lt;- RETURN   CONFIRM -&gt; (if it was pulled)
 * </pre>
 *
 * <p>A rank that waits on this peer reads every frame, so no message blocks another. What it must
 * keep for later is bounded: a sender that has used up its credit offers even short messages.
 */
final class Correspondent {
  private static final int EAGER = 0;
  private static final int OFFER = 1;
  private static final int ACCEPT = 2;
  private static final int DATA = 3;
  private static final int RETURN = 4;
  private static final int CONFIRM = 5;
  private static final int CREDIT = 6;

  /** An offer's payload: its number, the message's size, and a {@link Loan} handle. */
  private static final int OFFER_BYTES = 3 * Long.BYTES;

  /** What keeping an early message costs, apart from its data. */
  private static final int OVERHEAD_BYTES = 128;

  private static final int SLOTS_OF_CREDIT = 4;

  /** How much of a long message moves before the engine gets to look at its clock. */
  private static final int SLICES_A_TURN = 16;

  /** Up to this size, two copies are quicker than the answer that a loan waits for. */
  static final int MAX_UNLENT_BYTES = 16 << 10;

  final int peer;
  final Chain<Transfer> posted = new Chain<>();
  final Chain<EarlyMessage> early = new Chain<>();

  /** Whether the mailbox has this in its list of peers to serve. */
  boolean listed;

  private final Mailbox mailbox;
  private final Channel channel;
  private final int slotBytes;
  private final int creditBytes;
  private final boolean mayLend;
  private final Chain<Transfer> outbox = new Chain<>();
  private final Chain<Transfer> awaiting = new Chain<>();
  private long credit;
  private long creditOwed;
  private long offers;
  private int slices;

  Correspondent(Mailbox mailbox, Wiring wiring, int peer) {
    this.mailbox = mailbox;
    this.peer = peer;
    channel = wiring.links().channel(Lane.MESSAGES, peer);
    slotBytes = wiring.links().messageBytes(peer);
    mayLend = wiring.neighbours().includes(peer);
    creditBytes = SLOTS_OF_CREDIT * (slotBytes + OVERHEAD_BYTES);
    credit = creditBytes;
  }

  boolean isBusy() {
    return !posted.isEmpty() || !outbox.isEmpty() || !awaiting.isEmpty();
  }

  void send(Transfer send) {
    send.bytes = send.buffer.bytes();
    send.moved = 0;
    send.wantsLoan =
        mayLend
            && send.bytes > MAX_UNLENT_BYTES
            && send.buffer.isNative()
            && mailbox.advisor.approves(send.bytes);
    if (credit < creditBytes / 2) {
      while (readFrame()) {} // Credit may be waiting in the channel.
    }
    proceed(send, Stage.ANNOUNCE);
  }

  /**
   * Completes a receive that has not been posted, if the next message is for it, is short and comes
   * soon. Nothing else may be waiting for a message.
   *
   * @param patience as in {@link Channel#poll}
   */
  boolean receiveAtOnce(Transfer receive, int patience) {
    long at = channel.poll(patience);
    if (at == Channel.NONE
        || channel.kind() != EAGER
        || !receive.accepts(Envelope.tag(channel.tag()))) {
      return false;
    }
    deliver(receive, EAGER, channel.tag(), channel.inbound(), at);
    channel.release();
    return true;
  }

  /** Writes what it can, and reads for as long as anything here waits. */
  void advance() {
    do {
      for (Transfer head = outbox.first(); head != null && write(head); head = outbox.first()) {
        outbox.remove(head);
        file(head);
      }
    } while ((isBusy() || mailbox.awaitsAnyone()) && readFrame());
  }

  private void proceed(Transfer transfer, Stage stage) {
    transfer.stage = stage;
    if (outbox.isEmpty() && write(transfer)) {
      file(transfer);
    } else {
      outbox.add(transfer);
    }
  }

  private void file(Transfer written) {
    if (written.isDone()) {
      written.complete();
    } else {
      awaiting.add(written);
    }
  }

  /** Writes the frames of a transfer's stage, and returns whether it has moved on to the next. */
  private boolean write(Transfer transfer) {
    return switch (transfer.stage) {
      case ANNOUNCE -> announce(transfer);
      case STREAM -> stream(transfer);
      case CONFIRM -> answer(transfer, CONFIRM, Stage.DONE);
      case ACCEPT -> answer(transfer, ACCEPT, Stage.AWAIT_DATA);
      case COPY -> copy(transfer) && write(transfer);
      case RETURN ->
          answer(
              transfer,
              RETURN,
              Loan.isPulled(transfer.borrowed) ? Stage.AWAIT_CONFIRMATION : Stage.DONE);
      default -> throw new AssertionError(transfer.stage);
    };
  }

  private boolean announce(Transfer send) {
    long at = channel.claim(OFFER_BYTES);
    if (at == Channel.NONE) {
      return false;
    }
    Buffer data = send.buffer;
    boolean lent = send.wantsLoan && send.loan.begin(data, 0, send.bytes, true);
    if (!lent && send.bytes <= slotBytes && send.bytes + OVERHEAD_BYTES <= credit) {
      int bytes = (int) send.bytes;
      at = channel.claim(bytes);
      if (at == Channel.NONE) {
        return false;
      }
      data.read(0, channel.outbound(), at, bytes);
      credit -= bytes + OVERHEAD_BYTES;
      commit(EAGER, Envelope.of(send, bytes));
      send.stage = Stage.DONE;
      return true;
    }
    send.number = ++offers;
    MemorySegment slot = Native.cast(channel.outbound());
    slot.set(JAVA_LONG_UNALIGNED, at, send.number);
    slot.set(JAVA_LONG_UNALIGNED, at + Long.BYTES, send.bytes);
    slot.set(JAVA_LONG_UNALIGNED, at + 2 * Long.BYTES, send.loan.handle());
    commit(OFFER, Envelope.of(send, OFFER_BYTES));
    send.stage = Stage.AWAIT_ANSWER;
    return true;
  }

  /** Sends one slice, so that what comes the other way is read while it is still in the cache. */
  private boolean stream(Transfer send) {
    int bytes = nextSliceBytes(send);
    long at = channel.claim(bytes);
    if (at == Channel.NONE) {
      return false;
    }
    send.buffer.read(send.moved, channel.outbound(), at, bytes);
    commit(DATA, send.number);
    send.moved += bytes;
    if (send.moved == send.bytes) {
      send.stage = Stage.DONE;
    }
    return send.isDone();
  }

  private boolean copy(Transfer receive) {
    receive.moved =
        mailbox
            .borrower()
            .copyRun(peer, receive.borrowed, receive.buffer, 0, receive.bytes, receive.moved);
    mailbox.countFrame();
    if (receive.moved < receive.bytes) {
      return false;
    }
    receive.stage = Stage.RETURN;
    return true;
  }

  private int nextSliceBytes(Transfer transfer) {
    return (int) Math.min(slotBytes, transfer.bytes - transfer.moved);
  }

  private boolean answer(Transfer transfer, int frame, Stage next) {
    if (channel.claim(0) == Channel.NONE) {
      return false;
    }
    commit(frame, transfer.number);
    transfer.stage = next;
    return true;
  }

  private void commit(int frame, long tag) {
    channel.commit(frame, tag);
    mailbox.countFrame();
  }

  /** Reads a frame if there is one, and returns whether to go on. */
  private boolean readFrame() {
    long at = channel.poll(0);
    if (at == Channel.NONE) {
      return false;
    }
    long tag = channel.tag();
    int frame = channel.kind();
    switch (frame) {
      case EAGER, OFFER -> arrive(frame, tag, at);
      case ACCEPT -> proceed(take(true, tag), Stage.STREAM);
      case DATA -> receiveSlice(find(false, tag), at);
      case RETURN -> endLoan(take(true, tag));
      case CONFIRM -> take(false, tag).complete();
      default -> credit += tag;
    }
    channel.release();
    mailbox.countFrame();
    return frame != DATA || ++slices % SLICES_A_TURN != 0;
  }

  private void arrive(int frame, long envelope, long at) {
    Transfer receive = mailbox.takeReceive(this, Envelope.tag(envelope));
    if (receive != null) {
      deliver(receive, frame, envelope, channel.inbound(), at);
    } else {
      byte[] copy = new byte[Envelope.bytes(envelope)];
      MemorySegment.copy(channel.inbound(), JAVA_BYTE, at, copy, 0, copy.length);
      early.add(
          new EarlyMessage(mailbox.countFrame(), frame, envelope, MemorySegment.ofArray(copy)));
    }
  }

  /** Hands a message or an offer, whose payload is in a slot or on the heap, to its receive. */
  void deliver(Transfer receive, int frame, long envelope, MemorySegment payload, long at) {
    receive.peer = receive.peer == Communicator.ANY_RANK ? peer : receive.peer;
    receive.bytes =
        frame == EAGER
            ? Envelope.bytes(envelope)
            : payload.get(JAVA_LONG_UNALIGNED, at + Long.BYTES);
    mailbox.match(receive, peer, envelope);
    if (frame == EAGER) {
      if (Native.is(payload)) {
        receive.buffer.write(0, payload, at, (int) receive.bytes);
      } else {
        MemorySegment.copy(payload, at, receive.buffer.segment(), 0, receive.bytes);
      }
      repay(receive.bytes + OVERHEAD_BYTES);
      receive.complete();
      return;
    }
    receive.number = payload.get(JAVA_LONG_UNALIGNED, at);
    receive.borrowed = payload.get(JAVA_LONG_UNALIGNED, at + 2 * Long.BYTES);
    receive.moved = 0;
    proceed(receive, receive.borrowed == Loan.NONE ? Stage.ACCEPT : Stage.COPY);
  }

  /** If the channel is full the credit waits for the next message, and the sender makes offers. */
  private void repay(long bytes) {
    creditOwed += bytes;
    if (creditOwed >= creditBytes / 4 && channel.claim(0) != Channel.NONE) {
      commit(CREDIT, creditOwed);
      creditOwed = 0;
    }
  }

  private void receiveSlice(Transfer receive, long at) {
    int bytes = nextSliceBytes(receive);
    receive.buffer.write(receive.moved, channel.inbound(), at, bytes);
    receive.moved += bytes;
    if (receive.moved == receive.bytes) {
      awaiting.remove(receive);
      receive.complete();
    }
  }

  private void endLoan(Transfer send) {
    boolean pulled = Loan.isPulled(send.loan.handle());
    send.loan.end();
    if (pulled) {
      proceed(send, Stage.CONFIRM);
    } else {
      send.complete();
    }
  }

  private Transfer find(boolean sends, long number) {
    Transfer transfer = requireNonNull(awaiting.first());
    while (transfer.sends != sends || transfer.number != number) {
      transfer = requireNonNull(transfer.next);
    }
    return transfer;
  }

  private Transfer take(boolean sends, long number) {
    Transfer transfer = find(sends, number);
    awaiting.remove(transfer);
    return transfer;
  }

  void describe(Stall stall) {
    Mailbox.describe(posted, stall);
    Mailbox.describe(outbox, stall);
    Mailbox.describe(awaiting, stall);
  }

  void abandon() {
    for (Chain<Transfer> chain : List.of(posted, outbox, awaiting)) {
      chain.drain(transfer -> transfer.loan.abandon(false));
    }
  }
}
