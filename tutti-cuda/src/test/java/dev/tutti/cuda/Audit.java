package dev.tutti.cuda;

import static dev.tutti.cuda.Audit.awaitCount;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cuda.Doubles.Count;
import dev.tutti.cuda.Doubles.Fault;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** With the doubles, fails a test that misuses a GPU or leaves anything open on one. */
final class Audit implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback {
  private static final List<Count> UNCHANGED =
      List.of(
          Count.VIOLATIONS,
          Count.ALLOCATIONS,
          Count.PINS,
          Count.STREAMS,
          Count.EVENTS,
          Count.COMMUNICATORS);

  private static final Map<Count, Long> atStart = new EnumMap<>(Count.class);

  @Override
  public void beforeAll(ExtensionContext context) {
    if (Doubles.areOn()) {
      Doubles.environment();
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    for (Count count : Doubles.areOn() ? Count.values() : new Count[0]) {
      atStart.put(count, Doubles.count(count));
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (Doubles.areOn()) {
      Arrays.stream(Fault.values()).forEach(Doubles::inflict);
      UNCHANGED.forEach(count -> awaitCount(count, 0));
    }
  }

  /** Returns by how much a count has grown in this test. */
  static long count(Count count) {
    return Doubles.count(count) - atStart.get(count);
  }

  /** Waits for a count that other threads change. */
  static void awaitCount(Count count, long expected) {
    long deadline = System.nanoTime() + Job.PATIENCE.toNanos();
    while (count(count) != expected && count != Count.VIOLATIONS && System.nanoTime() < deadline) {
      LockSupport.parkNanos(500_000);
    }
    assertThat(count(count)).as("%s", count).isEqualTo(expected);
  }
}
