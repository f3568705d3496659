package dev.tutti.simulation;

import dev.tutti.control.CallLog;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** The fake clock, and what is due to happen by it. Time passes only between events. */
final class Scheduler {
  static final long MICROSECOND = 1000;
  static final long MILLISECOND = 1000 * MICROSECOND;
  static final long SECOND = 1000 * MILLISECOND;

  /** Later than any run that ends. */
  static final long NEVER = 3600 * SECOND;

  /** A run that needs more than this is spinning. */
  private static final int MAX_EVENTS = 2_000_000;

  private record Event(long atNanos, long number, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return atNanos == other.atNanos
          ? Long.compare(number, other.number)
          : Long.compare(atNanos, other.atNanos);
    }
  }

  /** The source of every choice that is made during a run. */
  final SplittableRandom random;

  private final PriorityQueue<Event> due = new PriorityQueue<>();
  private long nowNanos;
  private long events;
  private long digest;

  Scheduler(SplittableRandom random) {
    this.random = random;
  }

  long now() {
    return nowNanos;
  }

  void at(long nanos, Runnable action) {
    due.add(new Event(Math.max(nanos, nowNanos), events++, action));
  }

  /** Runs events until a condition holds, and returns false if it does not by the deadline. */
  boolean runUntil(BooleanSupplier finished, long deadlineNanos) {
    while (!finished.getAsBoolean()) {
      if (due.isEmpty() || due.peek().atNanos() > deadlineNanos || events > MAX_EVENTS) {
        return false;
      }
      Event next = due.remove();
      nowNanos = next.atNanos();
      digest = CallLog.fold(digest, nowNanos + next.number());
      next.action().run();
    }
    return true;
  }

  /** Returns a hash of when each event ran. */
  long digest() {
    return digest;
  }

  /** Returns a number from 1 to {@code most}, with each order of magnitude as likely. */
  static long anyScale(SplittableRandom random, long most) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(most);
    return 1 + random.nextLong(Math.max(1, most >> random.nextInt(bits)));
  }
}
