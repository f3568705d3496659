package dev.tutti.simulation;

import static dev.tutti.Communicator.ANY_RANK;
import static dev.tutti.Communicator.ANY_TAG;
import static dev.tutti.Communicator.NO_RANK;
import static dev.tutti.simulation.Scenario.TIMEOUT_NANOS;

import dev.tutti.Batch;
import dev.tutti.DataType;
import dev.tutti.ResultWork;
import dev.tutti.Span;
import dev.tutti.Status;
import dev.tutti.trace.CallName;
import dev.tutti.trace.Form;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;

/** Messages that their ranks start together. Wildcards are used only where one match can result. */
record Messages(List<Message> messages) implements Step {
  private static final int MAX_MESSAGES = 12;

  /** Ranks are taken modulo the group's size. A receive from any rank has a tag of its own. */
  record Message(
      int number, int from, int to, int tag, int count, boolean anyRank, boolean anyTag) {
    long[] data() {
      return Step.block(number, count);
    }
  }

  static Messages any(SplittableRandom random, int ranks, int step, IntSupplier counts) {
    List<Message> messages = new ArrayList<>();
    int among = random.nextInt(2, ranks + 1);
    for (long left = Scheduler.anyScale(random, MAX_MESSAGES); left > 0; left--) {
      int number = 2 + step * MAX_MESSAGES + messages.size();
      int wildcard = random.nextInt(8);
      messages.add(
          new Message(
              number,
              random.nextInt(among),
              random.nextInt(among),
              wildcard == 0 ? number : random.nextInt(2),
              counts.getAsInt(),
              wildcard == 0,
              wildcard == 1));
    }
    return new Messages(messages);
  }

  @Override
  public Started start(Member member, boolean blocking) {
    Batch batch = new Batch();
    List<Status> expected = new ArrayList<>();
    List<Runnable> checks = new ArrayList<>();
    for (Message message : messages) {
      int from = message.from() % member.size();
      int to = message.to() % member.size();
      if (from == member.rank) {
        batch.send(member.machine.span(message.data(), DataType.INT64), to, message.tag());
      }
      if (to == member.rank) {
        Span into = member.machine.span(new long[message.count() + 1], DataType.INT64);
        batch.receive(
            into, message.anyRank() ? ANY_RANK : from, message.anyTag() ? ANY_TAG : message.tag());
        expected.add(new Status(from, message.tag(), message.count()));
        checks.add(() -> Step.expect(into, message.data(), member, this));
      }
    }
    ResultWork<List<Status>> work =
        blocking
            ? null
            : member
                .messages
                .prepare(CallName.EXCHANGE, Form.ASYNC, batch.entries(), all -> all)
                .start(TIMEOUT_NANOS);
    List<Status> returned = blocking ? call(member, batch.entries()) : null;
    return new Started(
        work,
        () -> {
          List<Status> statuses = blocking ? returned : work.result();
          if (!statuses.equals(expected)) {
            throw new AssertionError(
                "a wrong answer: %s got %s, not %s".formatted(member, statuses, expected));
          }
          checks.forEach(Runnable::run);
        });
  }

  private static List<Status> call(Member member, List<Batch.Entry> entries) {
    if (entries.size() != 1) {
      return member.messages.exchange(entries, TIMEOUT_NANOS);
    }
    Batch.Entry only = entries.getFirst();
    int to = only.sends() ? only.peer() : NO_RANK;
    int from = only.sends() ? NO_RANK : only.peer();
    Status status =
        member.messages.sendReceive(
            CallName.SEND_RECEIVE, only.span(), to, only.span(), from, only.tag(), TIMEOUT_NANOS);
    return only.sends() ? List.of() : List.of(status);
  }
}
