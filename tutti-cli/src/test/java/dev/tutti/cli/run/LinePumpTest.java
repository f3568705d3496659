package dev.tutti.cli.run;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class LinePumpTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final LineSink sink = new LineSink(out, Assertions::fail);

  @Test
  void leavesBytesUntouched() throws Exception {
    String text = "\0\377\r\n\n\303 unfinished";

    assertThat(pump(streamOf(text), "")).isEqualTo(text);
  }

  @Test
  void neverJoinsTheLinesOfTwoRanks() throws Exception {
    pump(streamOf("a\nb"), "[0] ");

    assertThat(pump(streamOf("c"), "[1] ")).isEqualTo("[0] a\n[0] b\n[1] c");
  }

  @Test
  void dropsTheIncubatorWarning() throws Exception {
    String text = "before\nWARNING: Using incubator modules: jdk.incubator.vector\nafter\n";

    assertThat(pump(streamOf(text), "")).isEqualTo("before\nafter\n");
  }

  @Test
  void passesOnAnEndlessLineBeforeItEnds() throws Exception {
    String line = "x".repeat(3 * LinePump.MAX_LINE_BYTES);
    AtomicInteger bytesOutBeforeEnd = new AtomicInteger();
    InputStream end =
        new ByteArrayInputStream(new byte[0]) {
          @Override
          public void close() {
            bytesOutBeforeEnd.set(out.size());
          }
        };

    assertThat(pump(new SequenceInputStream(streamOf(line), end), "[0] ")).isEqualTo("[0] " + line);
    assertThat(bytesOutBeforeEnd).hasValueGreaterThan(line.length() - LinePump.MAX_LINE_BYTES);
  }

  @Test
  void waitsForAPumpThatIsHeldUp() throws Exception {
    InputStream holdUp =
        new ByteArrayInputStream(new byte[0]) {
          @Override
          public void close() {
            LockSupport.parkNanos(600_000_000);
          }
        };

    assertThat(pump(new SequenceInputStream(holdUp, streamOf("last words")), ""))
        .isEqualTo("last words");
  }

  private String pump(InputStream source, String tag) throws InterruptedException {
    LinePump.drain(List.of(LinePump.start(source, sink, tag)));
    return out.toString(ISO_8859_1);
  }

  private static InputStream streamOf(String text) {
    return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
  }
}
