package dev.tutti.trace;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** The platform's MBean server, which is slow to start and needs the module java.management. */
public final class Jmx {
  private Jmx() {}

  /** Shows a bean about one rank's end of a group, and returns what withdraws it again. */
  public static Runnable publish(String type, long group, int rank, Object bean) {
    try {
      ObjectName name =
          new ObjectName("dev.tutti:type=%s,group=%x,rank=%d".formatted(type, group, rank));
      ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
      return () -> withdraw(name);
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void withdraw(ObjectName name) {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    } catch (JMException withdrawnByAnother) {
      // That is as good.
    }
  }
}
