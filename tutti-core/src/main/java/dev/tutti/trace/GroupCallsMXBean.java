package dev.tutti.trace;

/** What JMX shows of the calls that one rank has ended on one group. */
public interface GroupCallsMXBean {
  long getCalls();

  long getNanos();

  long getBytes();

  long getErrors();

  long getSlowCalls();
}
