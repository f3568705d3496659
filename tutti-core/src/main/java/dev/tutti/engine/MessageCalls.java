package dev.tutti.engine;

import dev.tutti.Batch;
import dev.tutti.Communicator;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.control.CallLog;
import dev.tutti.trace.CallName;
import dev.tutti.trace.Form;
import dev.tutti.trace.TracedCall;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An engine's sends and receives, blocking and not. */
public final class MessageCalls {
  /** The tag of the messages that form a group. Users cannot send or receive it. */
  private static final int FORMING_TAG = -2;

  private static final int KNOWN_STATUSES = 64;

  private final Engine engine;
  private final @Nullable Probe probe;
  private final Arguments arguments;
  private final Transfer send;
  private final Transfer receive;
  private final Engine.Wait bothAreDone;

  /** Programs receive the same few things again and again, and need not pay for a status each. */
  private final @Nullable Status[] statuses = new Status[KNOWN_STATUSES];

  public MessageCalls(Engine engine) {
    this.engine = engine;
    probe = Probe.of(engine);
    arguments = new Arguments(engine.wiring.rank(), engine.wiring.ranks());
    send = new Transfer(true, engine.wiring.neighbours());
    receive = new Transfer(false, engine.wiring.neighbours());
    bothAreDone = () -> send.isDone() && receive.isDone();
  }

  /** Makes a blocking call. A side whose peer is {@code NO_RANK} is left out. */
  public Status sendReceive(
      CallName name,
      @Nullable Span data,
      int to,
      @Nullable Span into,
      int from,
      int tag,
      long timeoutNanos) {
    Probe.enter(engine, name, Form.BLOCKING);
    try {
      try {
        bind(send, data, to, tag);
        bind(receive, into, from, tag);
        checkApart(send, receive);
        engine.devices.admit(send.buffer);
        engine.devices.admit(receive.buffer);
      } catch (IllegalArgumentException bad) {
        throw rejected(name, Form.BLOCKING, bad);
      }
      return run(probe == null ? null : probe.begin(name, send, receive), timeoutNanos);
    } finally {
      leave();
    }
  }

  /** As {@link #sendReceive}, in a way that no user's receive can match. */
  public Status sendReceivePrivately(Span data, int to, Span into, int from, long timeoutNanos) {
    engine.enter();
    try {
      bind(send, data, to, 0);
      bind(receive, into, from, 0);
      send.tag = FORMING_TAG;
      receive.tag = FORMING_TAG;
      return run(null, timeoutNanos);
    } finally {
      leave();
    }
  }

  private void leave() {
    send.buffer.clear();
    receive.buffer.clear();
    engine.leave();
  }

  private Status run(@Nullable TracedCall traced, long timeoutNanos) {
    try {
      if (send.buffer.allocation() == null && receive.buffer.allocation() == null) {
        engine.mailbox.post(send, receive, engine.patience());
      } else {
        engine.post(receive);
        engine.post(send);
      }
      if (!bothAreDone.isOver()) {
        engine.waitUntil(bothAreDone, timeoutNanos);
      }
      engine.flush(timeoutNanos);
    } catch (RuntimeException | Error thrown) {
      throw Probe.fail(engine, traced, thrown);
    }
    if (traced != null) {
      Probe.end(traced, send, receive);
    }
    return status(receive);
  }

  private IllegalArgumentException rejected(
      CallName name, Form form, IllegalArgumentException bad) {
    return Probe.refused(
        engine, name, form, Arguments.named(name.toString(), engine.wiring.rank(), bad));
  }

  private void bind(Transfer transfer, @Nullable Span span, int peer, int tag) {
    arguments.checkEnvelope(transfer.sends, peer, tag);
    transfer.peer = peer;
    transfer.tag = tag;
    if (peer != Communicator.NO_RANK) {
      transfer.buffer.set(span);
      if (transfer.sends) {
        Arguments.checkReadable(transfer.buffer, "data");
      } else {
        Arguments.checkWritable(transfer.buffer, "into");
      }
    }
  }

  private static void checkApart(Transfer first, Transfer second) {
    if (first.buffer.overlaps(second.buffer)) {
      throw Arguments.bad(
          "into overlaps %s", first.sends || second.sends ? "data" : "another receive's");
    }
  }

  private Status status(Transfer done) {
    long hash =
        CallLog.fold(CallLog.fold(done.matchedSource, done.matchedCount << 16), done.matchedTag);
    int index = (int) hash & (KNOWN_STATUSES - 1);
    Status known = statuses[index];
    if (known == null
        || known.source() != done.matchedSource
        || known.tag() != done.matchedTag
        || known.count() != done.matchedCount) {
      known = new Status(done.matchedSource, done.matchedTag, done.matchedCount);
      statuses[index] = known;
    }
    return known;
  }

  /** Returns what a user's batch holds now. */
  public List<Batch.Entry> entriesOf(Form form, @Nullable Batch batch) {
    if (batch == null) {
      throw rejected(CallName.EXCHANGE, form, Arguments.bad("batch is null"));
    }
    return batch.entries();
  }

  /** Runs a batch, blocking. */
  public List<Status> exchange(List<Batch.Entry> entries, long timeoutNanos) {
    List<Transfer> transfers = bindAll(CallName.EXCHANGE, Form.BLOCKING, entries);
    Probe.enter(engine, CallName.EXCHANGE, Form.BLOCKING);
    TracedCall traced =
        probe == null ? null : probe.begin(CallName.EXCHANGE, Form.BLOCKING, entries);
    try {
      Request<List<Status>> request =
          new Request<>(engine, timeoutNanos, transfers.size() + 1, () -> statuses(transfers));
      request.watch();
      engine.adopt(request);
      postAll(request, entries, transfers);
      engine.waitUntil(request::isFinished, timeoutNanos);
      engine.flush(timeoutNanos);
      List<Status> received = request.result();
      if (traced != null) {
        Probe.end(traced, transfers);
      }
      return received;
    } catch (RuntimeException | Error thrown) {
      throw Probe.fail(engine, traced, thrown);
    } finally {
      engine.leave();
    }
  }

  /**
   * Checks a batch for later.
   *
   * @param result makes the call's value of its receives' statuses
   */
  public <T> Operation<T> prepare(
      CallName name, Form form, List<Batch.Entry> entries, Function<List<Status>, T> result) {
    List<Transfer> transfers = bindAll(name, form, entries);
    long bytes = 0;
    for (Transfer transfer : transfers) {
      bytes += transfer.buffer.bytes();
    }
    boolean urgent = bytes >= CollectiveCalls.URGENT_BYTES;
    return timeoutNanos -> {
      checkShareable(name, form, transfers);
      Probe.enter(engine, name, form);
      try {
        Request<T> request =
            new Request<>(
                engine,
                timeoutNanos,
                transfers.size() + 1,
                () -> result.apply(statuses(transfers)));
        if (probe != null) {
          request.traced = probe.begin(name, form, entries);
          request.tracedTransfers = transfers;
        }
        engine.submit(request, urgent, () -> postAll(request, entries, transfers));
        return request;
      } finally {
        engine.leave();
      }
    };
  }

  private List<Transfer> bindAll(CallName name, Form form, List<Batch.Entry> entries) {
    List<Transfer> transfers = new ArrayList<>();
    try {
      for (Batch.Entry entry : entries) {
        Transfer transfer = new Transfer(entry.sends(), engine.wiring.neighbours());
        bind(transfer, entry.span(), entry.peer(), entry.tag());
        engine.devices.admit(transfer.buffer);
        transfers.add(transfer);
      }
      checkAllApart(transfers);
    } catch (IllegalArgumentException bad) {
      throw rejected(name, form, bad);
    }
    if (form != Form.BLOCKING) {
      checkShareable(name, form, transfers);
    }
    return transfers;
  }

  /** Sorted by address, a span need only be compared with those that start before it ends. */
  private static void checkAllApart(List<Transfer> transfers) {
    if (transfers.size() < 2) {
      return;
    }
    List<Transfer> sorted = new ArrayList<>(transfers);
    sorted.sort(Comparator.comparingLong(transfer -> transfer.buffer.segment().address()));
    for (int index = 0; index < sorted.size(); index++) {
      Transfer first = sorted.get(index);
      long end = first.buffer.segment().address() + first.buffer.bytes();
      for (Transfer second : sorted.subList(index + 1, sorted.size())) {
        if (second.buffer.segment().address() >= end) {
          break;
        }
        if (!first.sends || !second.sends) {
          checkApart(first, second);
        }
      }
    }
  }

  private void checkShareable(CallName name, Form form, List<Transfer> transfers) {
    try {
      for (Transfer transfer : transfers) {
        Arguments.checkShareable(transfer.buffer, transfer.sends ? "data" : "into");
      }
    } catch (IllegalArgumentException bad) {
      throw rejected(name, form, bad);
    }
  }

  /** The request has one part more than its transfers, so that it ends here even with none. */
  private void postAll(Request<?> request, List<Batch.Entry> entries, List<Transfer> transfers) {
    for (int index = 0; index < transfers.size(); index++) {
      Transfer transfer = transfers.get(index);
      transfer.request = request;
      transfer.peer = entries.get(index).peer();
      engine.post(transfer);
    }
    request.completePart();
  }

  private List<Status> statuses(List<Transfer> transfers) {
    List<Status> received = new ArrayList<>();
    for (Transfer transfer : transfers) {
      if (!transfer.sends) {
        received.add(status(transfer));
      }
    }
    return Collections.unmodifiableList(received);
  }
}
