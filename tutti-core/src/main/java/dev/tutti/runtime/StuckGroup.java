package dev.tutti.runtime;

import java.util.function.Supplier;

/** Shows a group over JMX. That is slow to start, so it is done only once a wait has grown long. */
final class StuckGroup implements StuckGroupMXBean {
  private final Supplier<String> flightRecord;

  StuckGroup(Supplier<String> flightRecord) {
    this.flightRecord = flightRecord;
  }

  @Override
  public String getFlightRecord() {
    return flightRecord.get();
  }
}
