package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that runs job after job, and then unloads Tutti, is left as it was. */
@Tag("long")
@EnabledOnOs(OS.LINUX)
class LifecycleTest {
  private record Holdings(long descriptors, long threads, long mappings) {
    static Holdings now() throws IOException {
      try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"));
          Stream<String> mappings = Files.lines(Path.of("/proc/self/maps"))) {
        return new Holdings(
            descriptors.count(),
            Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("tutti-"))
                .count(),
            mappings.filter(line -> line.matches(".*(memfd:|/dev/shm/)tutti.*")).count());
      }
    }

    boolean areWithin(Holdings limit) {
      return descriptors <= limit.descriptors
          && threads <= limit.threads
          && mappings <= limit.mappings;
    }
  }

  /** Runs a number of jobs over a transport. */
  public static final class Jobs implements ObjIntConsumer<String> {
    @Override
    public void accept(String transport, int count) {
      for (int job = 0; job < count; job++) {
        Tutti.builder().set("TUTTI_TRANSPORTS", transport).runThreads(2, Jobs::run);
      }
    }

    private static void run(Communicator world) throws Exception {
      try (Communicator comm = world.subgroup(1, 0);
          Arena arena = comm.newArena()) {
        Span span = Span.of(arena.allocate(64 << 10), DataType.FLOAT32);
        comm.async().allReduce(span, span, ReduceOp.SUM).toFuture().get();
        world.barrier();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void aThousandJobsLeaveNothingBehind(String transport) throws Exception {
    new Jobs().accept(transport, 1); // The JDK opens some things once and for all.
    Holdings before = Holdings.now();
    Reference<ClassLoader> loader = runInOwnLoader(transport, before);
    Callable<Boolean> collected =
        () -> {
          System.gc();
          return loader.refersTo(null);
        };
    assertThat(soon(collected)).as("the class loader is collected").isTrue();
  }

  @SuppressWarnings("unchecked") // It is the class above, by another loader.
  private static Reference<ClassLoader> runInOwnLoader(String transport, Holdings before)
      throws Exception {
    URL[] path = {home(Tutti.class), home(Jobs.class)};
    try (var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Object jobs = loader.loadClass(Jobs.class.getName()).getConstructor().newInstance();
      ((ObjIntConsumer<String>) jobs).accept(transport, 1000);
      assertThat(soon(() -> Holdings.now().areWithin(before)))
          .as("%s before, and %s after", before, Holdings.now())
          .isTrue();
      return new WeakReference<>(loader);
    }
  }

  private static URL home(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }

  /** Threads that have been told to end take a moment over it. */
  private static boolean soon(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; tries < 100 && !condition.call(); tries++) {
      Thread.sleep(100);
    }
    return condition.call();
  }
}
