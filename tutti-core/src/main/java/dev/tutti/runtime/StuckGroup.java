package dev.tutti.runtime;

import java.lang.management.ManagementFactory;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.ObjectName;

/** Shows a group over JMX. That is slow to start, so it is done only once a wait has grown long. */
final class StuckGroup implements StuckGroupMXBean {
  private final Supplier<String> flightRecord;
  private final ObjectName name;

  private StuckGroup(Supplier<String> flightRecord, ObjectName name) {
    this.flightRecord = flightRecord;
    this.name = name;
  }

  /** Returns what withdraws it again. It needs the module java.management. */
  static Runnable publish(long groupId, int rank, Supplier<String> flightRecord) {
    try {
      StuckGroup bean =
          new StuckGroup(
              flightRecord,
              new ObjectName(
                  "dev.tutti:type=StuckGroup,group=%x,rank=%d".formatted(groupId, rank)));
      ManagementFactory.getPlatformMBeanServer().registerMBean(bean, bean.name);
      return bean::withdraw;
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }

  private void withdraw() {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    } catch (JMException withdrawnByAnother) {
      // That is as good.
    }
  }

  @Override
  public String getFlightRecord() {
    return flightRecord.get();
  }
}
