package dev.tutti.cli.trace;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tutti.cli.trace.TraceSummary.Rank;
import dev.tutti.cli.trace.TraceSummary.Row;
import dev.tutti.trace.Form;
import dev.tutti.trace.MadeUpRank;
import dev.tutti.trace.Origin;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Traces whose every time is known, and traces that have been spoiled. */
class ReadingTest {
  private static final long MILLI = 1_000_000;

  @TempDir Path folder;

  private MadeUpRank rank(int rank, String clock, long startNanos) throws IOException {
    return new MadeUpRank(
        folder, new Origin(1, rank, 2, 100, startNanos, 0, "host-" + clock, clock, "tcp"));
  }

  @Test
  void theSumsAreExact() throws Exception {
    try (MadeUpRank first = rank(0, "a", 0);
        MadeUpRank second = rank(1, "a", 0)) {
      first.call(100, 510);
      second.call(500, 520);
      second.pause(50, 150);
      second.pause(300, 400);
      second.pause(350, 420);
      first.call(700, 710);
      second.call(670, 710);
    }
    TraceSummary summary = TraceSummary.read(folder);
    assertThat(summary.tally())
        .containsExactly(new Row("allReduce", Form.BLOCKING, 480, 1, 4, 10, 410, 32, 0));
    assertThat(summary.hosts().getFirst().tally()).isEqualTo(summary.tally());
    Rank late = summary.straggler().orElseThrow();
    assertThat(late).isEqualTo(new Rank(1, "host-a", 100, late.tally(), 30, 1, 400, 170, 3, 220));
    assertThat(summary.ranks().getFirst().waitedNanos()).isEqualTo(400);
    assertThat(summary.nanos()).isEqualTo(710);
  }

  @Test
  void theTimelineHasNoCompleteEventsThatOverlap() throws Exception {
    try (MadeUpRank first = rank(0, "a", 0)) {
      first.pause(-3000, 1000);
      first.pause(2000, 5000);
      first.call(1000, 3000);
      first.closeAside(2000, 4000);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Trace trace = Trace.open(folder, null)) {
      Timeline.write(new Analysis(trace), out);
    }
    JsonNode events = new ObjectMapper().readTree(out.toByteArray()).get("traceEvents");
    assertThat(events.valueStream().map(ReadingTest::describe).filter(not(String::isEmpty)))
        .containsExactly(
            "X GC pause 0+1", "X GC pause 2+3", "X allReduce 1+2", "b close 2+0", "e close 4+0");
  }

  private static String describe(JsonNode event) {
    String phase = event.get("ph").asText();
    return phase.equals("M")
        ? ""
        : "%s %s %d+%d"
            .formatted(
                phase,
                event.get("name").asText(),
                event.get("ts").asInt(),
                event.path("dur").asInt());
  }

  /** The drift of 80 ppm adds up to 288 ms in the hour, and rank 1 is always 5 ms late. */
  @Test
  void clocksThatAreWrongAndDriftAreAligned() throws Exception {
    for (double drift : new double[] {80e-6, -80e-6}) {
      folder = Files.createTempDirectory(folder, "");
      LongUnaryOperator other = time -> time - 777_000 * MILLI + (long) (drift * time);
      try (MadeUpRank first = rank(0, "a", 0);
          MadeUpRank second = rank(1, "b", 12_345 * MILLI)) {
        first.call(0, 40_000);
        second.call(other.applyAsLong(0), other.applyAsLong(40_000));
        for (long time = 1000 * MILLI; time <= 3_600_000 * MILLI; time += 1000 * MILLI) {
          long end = time + 5 * MILLI + 20_000;
          first.call(time, end + 10_000);
          second.call(other.applyAsLong(time + 5 * MILLI), other.applyAsLong(end));
        }
      }
      Rank late = TraceSummary.read(folder).straggler().orElseThrow();
      assertThat(late.rank()).isEqualTo(1);
      assertThat(late.delayNanos() / 3600).isCloseTo(5 * MILLI, within(30_000L));
    }
  }

  private Path aFileOf(int calls) throws IOException {
    try (MadeUpRank rank = rank(0, "a", 0)) {
      for (int call = 0; call < calls; call++) {
        rank.call(10L * call, 10L * call + 5);
      }
    }
    return folder.resolve("job-0000000000000001-rank-0.trace");
  }

  @Test
  void whatIsNoTraceIsSaidToBeNone() throws Exception {
    assertThatThrownBy(() -> TraceSummary.read(folder.resolve("x")))
        .hasMessageContaining("no folder");
    assertThatThrownBy(() -> TraceSummary.read(folder)).hasMessageContaining("holds no trace");
    Path file = aFileOf(1);
    assertThat(TraceSummary.read(folder).notes())
        .singleElement()
        .asString()
        .startsWith("Rank 1: no file");
    byte[] bytes = Files.readAllBytes(file);
    bytes[8] = 2;
    Files.write(file, bytes);
    assertThatThrownBy(() -> TraceSummary.read(folder))
        .hasMessageStartingWith(file + " has format 2, but this Tutti reads format 1");
    Files.writeString(file, "{\"traceEvents\": []}");
    assertThatThrownBy(() -> TraceSummary.read(folder)).hasMessage(file + " is not a Tutti trace");
    Files.writeString(file, "");
    assertThatThrownBy(() -> TraceSummary.read(folder)).hasMessageStartingWith(file + " is empty");
  }

  @Test
  void aTruncatedFileGivesItsWholeBatches() throws Exception {
    Path file = aFileOf(3000);
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, bytes.length - 1));
    TraceSummary summary = TraceSummary.read(folder);
    assertThat(summary.tally().getFirst().calls()).isEqualTo(2048);
    assertThat(summary.damage()).singleElement().asString().contains("is truncated");
  }

  @Test
  void noDamageChangesTheTallyUnnoticed() throws Exception {
    Path file = aFileOf(1030);
    byte[] sound = Files.readAllBytes(file);
    TraceSummary expected = TraceSummary.read(folder);
    SplittableRandom random = new SplittableRandom(7);
    for (int trial = 0; trial < 1500; trial++) {
      // Most of the structure is near the two ends.
      int near = random.nextInt(400);
      int at =
          trial % 3 == 0
              ? near
              : trial % 3 == 1 ? sound.length - 1 - near : random.nextInt(sound.length);
      byte[] spoiled = trial % 10 == 0 ? Arrays.copyOf(sound, at) : sound.clone();
      if (at < spoiled.length) {
        spoiled[at] ^= (byte) (1 << random.nextInt(8));
      }
      Files.write(file, spoiled);
      try {
        TraceSummary summary = TraceSummary.read(folder);
        if (summary.damage().isEmpty()) {
          assertThat(summary.tally())
              .as("trial %d, byte %d", trial, at)
              .isEqualTo(expected.tally());
        }
      } catch (IOException refused) {
        assertThat(refused).hasMessageStartingWith(file.toString());
      }
    }
  }
}
