package dev.tutti.transfer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Prerequisites;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;

/** Two agents in this JVM, on loopback, and whatever a test opens for them. */
abstract class Fixture {
  static final int MIB = 1 << 20;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  Agent open(String name, String... namesAndValues) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "TUTTI_SECRET",
                "a test's secret",
                "TUTTI_TIMEOUT",
                "60s",
                "TUTTI_REMOTE_AGENTS",
                "off"));
    for (int index = 0; index < namesAndValues.length; index += 2) {
      settings.put(namesAndValues[index], namesAndValues[index + 1]);
    }
    return own(Agent.open(name, settings));
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  /** Skips the test if a back end's native library is not installed. */
  static void requireLibrary(String backend) {
    try {
      if (backend.equals("ofi") || backend.equals("ucx")) {
        FabricLibrary.named(backend).version();
      }
    } catch (IOException missing) {
      Prerequisites.require(false, missing.getMessage());
    }
  }

  static MemorySegment fill(MemorySegment memory, long seed) {
    byte[] bytes = new byte[(int) memory.byteSize()];
    new Random(seed).nextBytes(bytes);
    return memory.copyFrom(MemorySegment.ofArray(bytes));
  }

  static MemorySegment copyOf(MemorySegment memory) {
    return MemorySegment.ofArray(memory.toArray(JAVA_BYTE));
  }

  static BlockList whole(Region region) {
    return region.blocks(region.byteSize());
  }

  static void assertSame(MemorySegment actual, MemorySegment expected) {
    assertThat(actual.mismatch(expected)).as("the first byte that differs").isEqualTo(-1);
  }

  static void assertFails(Reason reason, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            TransferException.class,
            e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason));
  }
}
