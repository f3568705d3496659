package dev.tutti.cli.run;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.tutti.os.Processes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Reads the flight records that another JVM on this host shows over JMX. */
final class FlightRecords {
  private static final int PATIENCE_SECONDS = 30;

  private FlightRecords() {}

  /**
   * Returns one for each group in which the process has waited long.
   *
   * @throws IOException if there is none, with a message that follows the process's name
   */
  static List<String> of(long pid) throws IOException, InterruptedException {
    ProcessHandle process =
        ProcessHandle.of(pid).orElseThrow(() -> new IOException("does not exist"));
    // Attaching sends SIGQUIT, which would end many another program.
    ProcessHandle.Info info = process.info();
    if (!info.command().orElse("").endsWith("/java")
        || !info.user().equals(ProcessHandle.current().info().user())) {
      throw new IOException("is not a JVM of yours");
    }
    if (Processes.isStopped(pid)) {
      throw new IOException("is stopped. Resume it with kill -CONT, or ask another rank");
    }
    FutureTask<List<String>> reading = new FutureTask<>(() -> attachAndRead(pid));
    Thread.ofPlatform().daemon().start(reading);
    List<String> records;
    try {
      records = reading.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IOException("cannot be asked: " + e.getCause(), e);
    } catch (TimeoutException e) {
      throw new IOException("gave no answer in " + PATIENCE_SECONDS + " s. Ask another rank", e);
    }
    if (records.isEmpty()) {
      throw new IOException("has not waited a second in any call. Ask a rank that is waiting");
    }
    return records;
  }

  @SuppressWarnings("BanJNDI") // JMX deserializes, so only the user's own JVM is asked.
  private static List<String> attachAndRead(long pid)
      throws IOException, AttachNotSupportedException, JMException {
    VirtualMachine jvm = VirtualMachine.attach(Long.toString(pid));
    try (JMXConnector connector =
        JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()))) {
      MBeanServerConnection beans = connector.getMBeanServerConnection();
      List<String> records = new ArrayList<>();
      for (ObjectName name :
          new TreeSet<>(beans.queryNames(new ObjectName("dev.tutti:type=StuckGroup,*"), null))) {
        records.add(
            "Group %s, as rank %s (pid %d) sees it:%n%s"
                .formatted(
                    name.getKeyProperty("group"),
                    name.getKeyProperty("rank"),
                    pid,
                    beans.getAttribute(name, "FlightRecord")));
      }
      return records;
    } finally {
      jvm.detach();
    }
  }
}
