package dev.tutti.trace;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** Tutti's JFR events, each committed as its call ends. They need the module jdk.jfr. */
final class FlightEvents {
  @Category("Tutti")
  abstract static class CallEvent extends Event {
    @Label("Call")
    String call = "";

    @Label("Rank in the Job")
    int rank;

    @Label("Group")
    String group = "";

    @Label("Sequence Number")
    long sequence;

    @Label("Size")
    @DataAmount
    long bytes;

    @Label("Elapsed")
    @Timespan
    long elapsed;

    final void describe(int jobRank, long groupId, CallRecord record) {
      call = record.name().toString();
      rank = jobRank;
      group = "%016x".formatted(groupId);
      sequence = record.sequence;
      bytes = record.bytes;
      elapsed = record.nanos();
    }
  }

  @Name("dev.tutti.SlowCall")
  @Label("Slow Call")
  static final class SlowCall extends CallEvent {
    @Label("Algorithm")
    @Nullable String algorithm;
  }

  @Name("dev.tutti.FailedCall")
  @Label("Failed Call")
  static final class FailedCall extends CallEvent {
    @Label("Error")
    String error = "";
  }

  private FlightEvents() {}

  static void slowCall(int rank, long group, CallRecord record, @Nullable String algorithm) {
    // The first use of an event's class takes long, and is wasted if JFR has never run.
    if (FlightRecorder.isInitialized()) {
      SlowCall event = new SlowCall();
      event.describe(rank, group, record);
      event.algorithm = algorithm;
      event.commit();
    }
  }

  static void failedCall(int rank, long group, CallRecord record, RuntimeException thrown) {
    if (FlightRecorder.isInitialized()) {
      FailedCall event = new FailedCall();
      event.describe(rank, group, record);
      event.error = thrown.toString();
      event.commit();
    }
  }
}
