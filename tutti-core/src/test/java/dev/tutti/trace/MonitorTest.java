package dev.tutti.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MonitorTest {
  @TempDir Path folder;

  /** It is long also because JFR, once started, turns timing on for every later test. */
  @Test
  @Tag("long")
  void aRecordingUnderWayGetsSlowCallsAndFailures() throws Exception {
    Path file = folder.resolve("job.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      Tutti.runThreads(
          2,
          comm -> {
            comm.barrier();
            while (comm.rank() == 1 && !comm.flightRecord().contains("call 2, ")) {
              Thread.sleep(1);
            }
            Thread.sleep(comm.rank() == 0 ? 0 : 600);
            comm.allReduce(new float[4], ReduceOp.SUM);
            comm.barrier();
            Span data = Span.of(new int[1 + comm.rank()]);
            assertThatThrownBy(() -> comm.async().allReduce(data, data, ReduceOp.SUM).await())
                .isInstanceOf(MismatchException.class);
          });
      recording.dump(file);
    } finally {
      System.clearProperty("jdk.jfr.repository");
    }
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    assertThat(named(events, "dev.tutti.SlowCall"))
        .anySatisfy(
            event -> {
              assertThat(event.getString("call")).isEqualTo("allReduce");
              assertThat(event.getInt("rank")).isZero();
              assertThat(event.getLong("sequence")).isEqualTo(2);
              assertThat(event.getLong("bytes")).isEqualTo(16);
              assertThat(event.getString("algorithm")).isEqualTo("one-shot");
              assertThat(event.getDuration("elapsed")).isGreaterThan(Duration.ofMillis(100));
            });
    assertThat(named(events, "dev.tutti.FailedCall"))
        .hasSize(2)
        .allSatisfy(event -> assertThat(event.getString("error")).contains("MismatchException"));
  }

  private static List<RecordedEvent> named(List<RecordedEvent> events, String name) {
    return events.stream().filter(event -> event.getEventType().getName().equals(name)).toList();
  }

  @Test
  void jmxShowsAGroupsCountersUntilItIsClosed() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName pattern = new ObjectName("dev.tutti:type=GroupCalls,*");
    try (var comm =
        Tutti.builder().set("TUTTI_MONITOR", "on").set("TUTTI_SLOW_CALL", "1h").connect()) {
      comm.allReduce(new long[3], ReduceOp.SUM);
      comm.async().barrier().await();
      assertThatThrownBy(() -> comm.broadcast(new int[1], 5))
          .isInstanceOf(IllegalArgumentException.class);
      Set<ObjectName> names = server.queryNames(pattern, null);
      assertThat(names).hasSize(1);
      String[] counters = {"Calls", "Bytes", "Errors", "SlowCalls"};
      assertThat(server.getAttributes(names.iterator().next(), counters))
          .map(Object::toString)
          .containsExactly("Calls = 3", "Bytes = 24", "Errors = 1", "SlowCalls = 0");
    }
    assertThat(server.queryNames(pattern, null)).isEmpty();
  }

  @Test
  void nothingKeepsTheClassLoaderAfterClose() throws Exception {
    WeakReference<ClassLoader> loader = runInALoaderOfItsOwn();
    for (int tries = 0; tries < 100 && !loader.refersTo(null); tries++) {
      System.gc();
      Thread.sleep(50);
    }
    assertThat(loader.refersTo(null)).isTrue();
  }

  private WeakReference<ClassLoader> runInALoaderOfItsOwn() throws Exception {
    URL[] classes = {Tutti.class.getProtectionDomain().getCodeSource().getLocation()};
    try (var loader = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
      Object builder = loader.loadClass(Tutti.class.getName()).getMethod("builder").invoke(null);
      var set = builder.getClass().getMethod("set", String.class, Object.class);
      set.invoke(builder, "TUTTI_TRACE", folder);
      set.invoke(builder, "TUTTI_MONITOR", "on");
      set.invoke(builder, "TUTTI_NATIVE", "off");
      ((AutoCloseable) builder.getClass().getMethod("connect").invoke(builder)).close();
      assertThat(folder).isDirectoryContaining("glob:**.trace");
      return new WeakReference<>(loader);
    }
  }
}
