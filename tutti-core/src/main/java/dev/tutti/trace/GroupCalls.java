package dev.tutti.trace;

/** Shows a group's counters over JMX. */
final class GroupCalls implements GroupCallsMXBean {
  private final Counters inTurn;
  private final Counters aside;

  private GroupCalls(Counters inTurn, Counters aside) {
    this.inTurn = inTurn;
    this.aside = aside;
  }

  /** As {@link Jmx#publish}. */
  static Runnable publish(long group, int rank, Counters inTurn, Counters aside) {
    return Jmx.publish("GroupCalls", group, rank, new GroupCalls(inTurn, aside));
  }

  @Override
  public long getCalls() {
    return inTurn.calls + aside.calls;
  }

  @Override
  public long getNanos() {
    return inTurn.nanos + aside.nanos;
  }

  @Override
  public long getBytes() {
    return inTurn.bytes + aside.bytes;
  }

  @Override
  public long getErrors() {
    return inTurn.errors + aside.errors;
  }

  @Override
  public long getSlowCalls() {
    return inTurn.slowCalls + aside.slowCalls;
  }
}
