package dev.tutti.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ProgressTest {
  @Test
  void speaksEveryFiveSecondsUntilTheLastRow() {
    Options options = new Options();
    options.parse(List.of("reduce -b 1K -e 4K -f 2 -r all".split(" ")));
    long rows = Plan.of(options, Map.of()).rows(3, 4096);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    AtomicLong nanos = new AtomicLong();
    Progress progress = new Progress("rows", rows, new PrintStream(text, true, UTF_8), nanos::get);
    for (int row = 0; row < rows; row++) {
      nanos.addAndGet(2_000_000_000);
      progress.advance();
    }

    assertThat(text.toString(UTF_8).lines())
        .containsExactly("# Progress: 3 of 9 rows after 6 s", "# Progress: 6 of 9 rows after 12 s");
  }
}
