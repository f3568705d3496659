package app;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Sums an array over two ranks, and with an argument asks JMX how many calls that took. */
public final class Main {
  public static void main(String[] args) {
    Tutti.runThreads(2, comm -> sum(comm, args.length > 0));
  }

  private static void sum(Communicator comm, boolean count) throws Exception {
    float[] values = new float[100_000];
    Arrays.fill(values, comm.rank() + 1);
    comm.allReduce(values, ReduceOp.SUM);
    if (comm.rank() == 0) {
      IO.println(Tutti.class.getModule().getName() + " " + values[values.length - 1]);
      if (count) {
        IO.println(Counters.calls() + " call");
      }
    }
  }

  private static final class Counters {
    static Object calls() throws Exception {
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      ObjectName pattern = new ObjectName("dev.tutti:type=GroupCalls,rank=0,*");
      return server.getAttribute(server.queryNames(pattern, null).iterator().next(), "Calls");
    }
  }
}
