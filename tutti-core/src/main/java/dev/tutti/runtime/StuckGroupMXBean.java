package dev.tutti.runtime;

import dev.tutti.Communicator;

/** What JMX shows of a group in which this process has waited long. */
public interface StuckGroupMXBean {
  /** As {@link Communicator#flightRecord}. */
  String getFlightRecord();
}
