package dev.tutti.engine;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.control.Stall;
import dev.tutti.transport.Lane;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Matches one rank's receives with the messages of all its peers. */
final class Mailbox implements AutoCloseable {
  final LoanAdvisor advisor = new LoanAdvisor(false);

  private final Wiring wiring;
  private final Borrower borrower;
  private final @Nullable Correspondent[] correspondents;
  private final List<Correspondent> busy = new ArrayList<>();
  private final Chain<Transfer> postedForAnyone = new Chain<>();
  private long receivesPosted;
  private long frames;
  private int nextToServe;

  Mailbox(Wiring wiring) {
    this.wiring = wiring;
    borrower = new Borrower(wiring, Lane.MESSAGES);
    correspondents = new Correspondent[wiring.ranks()];
  }

  private Correspondent correspondent(int peer) {
    Correspondent known = correspondents[peer];
    if (known == null) {
      known = new Correspondent(this, wiring, peer);
      correspondents[peer] = known;
    }
    return known;
  }

  /** Starts a send or a receive. */
  void post(Transfer transfer) {
    if (transfer.peer == Communicator.NO_RANK) {
      transfer.matchedSource = Communicator.NO_RANK;
      transfer.matchedTag = Communicator.ANY_TAG;
      transfer.matchedCount = 0;
      transfer.complete();
    } else if (transfer.sends) {
      Correspondent to = correspondent(transfer.peer);
      to.send(transfer);
      list(to);
    } else {
      postReceive(transfer);
    }
  }

  /**
   * Starts both sides of a blocking call. A short send goes first, and its receive then tries to do
   * without the queues, which take longer than such a message does.
   */
  void post(Transfer send, Transfer receive, int patience) {
    if (send.buffer.bytes() > Correspondent.MAX_UNLENT_BYTES) {
      post(receive);
      post(send);
      return;
    }
    post(send);
    Correspondent from =
        receive.peer >= 0 && isIdle() && !awaitsAnyone() ? correspondent(receive.peer) : null;
    if (from == null || !from.early.isEmpty() || !from.receiveAtOnce(receive, patience)) {
      post(receive);
    }
  }

  private void postReceive(Transfer receive) {
    receive.stage = Transfer.Stage.AWAIT_MESSAGE;
    receive.number = ++receivesPosted;
    Correspondent from =
        receive.peer == Communicator.ANY_RANK
            ? earliestSender(receive)
            : correspondent(receive.peer);
    if (from == null) {
      postedForAnyone.add(receive);
      return;
    }
    EarlyMessage message = firstFor(receive, from);
    if (message == null) {
      from.posted.add(receive);
    } else {
      from.early.remove(message);
      from.deliver(receive, message.frame, message.envelope, message.payload, 0);
    }
    list(from);
  }

  private @Nullable Correspondent earliestSender(Transfer receive) {
    Correspondent earliest = null;
    long arrival = Long.MAX_VALUE;
    for (Correspondent from : correspondents) {
      EarlyMessage message = from == null ? null : firstFor(receive, from);
      if (message != null && message.arrival < arrival) {
        earliest = from;
        arrival = message.arrival;
      }
    }
    return earliest;
  }

  private static @Nullable EarlyMessage firstFor(Transfer receive, Correspondent from) {
    EarlyMessage message = from.early.first();
    while (message != null && !receive.accepts(Envelope.tag(message.envelope))) {
      message = message.next;
    }
    return message;
  }

  private void list(Correspondent correspondent) {
    if (!correspondent.listed && correspondent.isBusy()) {
      correspondent.listed = true;
      busy.add(correspondent);
    }
  }

  /** Removes and returns the receive that was posted first among those that fit a message. */
  @Nullable Transfer takeReceive(Correspondent from, int tag) {
    Transfer named = firstAccepting(from.posted, tag);
    Transfer wildcard = firstAccepting(postedForAnyone, tag);
    if (wildcard != null && (named == null || wildcard.number < named.number)) {
      postedForAnyone.remove(wildcard);
      return wildcard;
    }
    if (named != null) {
      from.posted.remove(named);
    }
    return named;
  }

  private static @Nullable Transfer firstAccepting(Chain<Transfer> receives, int tag) {
    Transfer receive = receives.first();
    while (receive != null && !receive.accepts(tag)) {
      receive = receive.next;
    }
    return receive;
  }

  /** Checks that a message of {@code receive.bytes} fits its receive, and records the match. */
  void match(Transfer receive, int source, long envelope) {
    if (Envelope.isFromDevice(envelope) != (receive.whole != null)) {
      throw wiring
          .watchdog()
          .mismatch(
              "Rank %d sent %s memory with tag %d, which rank %d matched to %s. Both must use host memory, or both device memory."
                  .formatted(
                      source,
                      receive.whole == null ? "device" : "host",
                      Envelope.tag(envelope),
                      wiring.rank(),
                      receive.users()));
    }
    match(receive, source, Envelope.type(envelope), Envelope.tag(envelope));
  }

  void match(Transfer receive, int source, DataType type, int tag) {
    long count = receive.bytes >> Integer.numberOfTrailingZeros(type.bytes());
    if (type != receive.buffer.type() || receive.bytes > receive.buffer.bytes()) {
      throw wiring
          .watchdog()
          .mismatch(
              "Rank %d sent %s[%d] with tag %d, which rank %d matched to %s. A receive needs the message's type, and room for all of it."
                  .formatted(source, type, count, tag, wiring.rank(), receive));
    }
    receive.matchedSource = source;
    receive.matchedTag = tag;
    receive.matchedCount = count;
  }

  boolean isIdle() {
    return busy.isEmpty();
  }

  boolean awaitsAnyone() {
    return !postedForAnyone.isEmpty();
  }

  Borrower borrower() {
    return borrower;
  }

  /** Notes a frame read or written or a run copied, and returns how many there have been. */
  long countFrame() {
    return ++frames;
  }

  /** Does what can be done without waiting, and returns whether that was anything. */
  boolean advance() {
    long before = frames;
    // Taking turns keeps a fast sender from starving the rest.
    for (int left = correspondents.length; left > 0 && awaitsAnyone(); left--) {
      nextToServe = nextToServe + 1 == correspondents.length ? 0 : nextToServe + 1;
      Correspondent from = correspondent(nextToServe);
      from.advance();
      list(from);
    }
    for (int index = busy.size() - 1; index >= 0; index--) {
      Correspondent correspondent = busy.get(index);
      correspondent.advance();
      if (!correspondent.isBusy()) {
        correspondent.listed = false;
        busy.set(index, busy.getLast());
        busy.removeLast();
      }
    }
    return frames != before;
  }

  void describe(Stall stall) {
    describe(postedForAnyone, stall);
    for (int index = 0; index < busy.size(); index++) {
      busy.get(index).describe(stall);
    }
  }

  static void describe(Chain<Transfer> transfers, Stall stall) {
    for (Transfer transfer = transfers.first(); transfer != null; transfer = transfer.next) {
      transfer.describe(stall);
    }
  }

  /** Withdraws the receives that no message has matched, and hands each to an action. */
  void cancelReceives(Consumer<Transfer> action) {
    postedForAnyone.drain(receive -> action.accept(receive.users()));
    for (Correspondent from : busy) {
      Transfer next;
      for (Transfer receive = from.posted.first(); receive != null; receive = next) {
        next = receive.next;
        // A private tag is that of a slice, whose message has been matched.
        if (receive.tag >= Communicator.ANY_TAG) {
          from.posted.remove(receive);
          action.accept(receive.users());
        }
      }
    }
  }

  /** Lets go of every transfer after a failure. */
  void abandon() {
    postedForAnyone.drain(_ -> {});
    for (Correspondent correspondent : correspondents) {
      if (correspondent != null) {
        correspondent.abandon();
      }
    }
  }

  @Override
  public void close() {
    borrower.close();
  }
}
