package dev.tutti.djl;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@Timeout(300)
class TrainMlpTest {
  private static final String EXAMPLE = Path.of("examples/TrainMlp.java").toAbsolutePath() + "";

  @TempDir Path directory;

  @Test
  void learnsItsGeneratedData() throws Exception {
    assertThat(accuracy(Ranks.run(directory, 2, EXAMPLE))).isGreaterThan(95);
  }

  @Test
  void learnsAFileAsASpreadsheetSavesIt() throws Exception {
    StringBuilder text = new StringBuilder("\uFEFFx;\"y; in m\";Kind\r\n");
    Random random = new Random(1);
    for (int row = 0; row < 100; row++) {
      String label = row % 2 == 0 ? "low" : row % 4 == 1 ? "\uFF28igh." : "high";
      text.append(random.nextFloat() + "; " + (row % 2 * 100 + random.nextInt(50)) + ";" + label);
      text.append(row % 10 == 0 ? ";\r\n;;\r\n\r\n" : "\r\n");
    }
    Files.writeString(directory.resolve("in.csv"), text);
    Ranks job = Ranks.run(directory, 2, EXAMPLE, "in.csv");

    assertThat(accuracy(job)).isEqualTo(100);
    assertThat(job.output()).contains("100 samples, 2 features, 2 classes");
  }

  @Test
  void saysOnceWhereAFileIsBad() throws Exception {
    Files.writeString(directory.resolve("in.csv"), "1;a\n2;b\n\n3,5;a\n4;b\n5;a\n");
    Ranks job = Ranks.run(directory, 2, EXAMPLE, "in.csv");

    assertThat(job.status()).isEqualTo(1);
    assertThat(job.output())
        .containsOnlyOnce("line 4, column 1 is \"3,5\"")
        .doesNotContain("Exception");
  }

  private static double accuracy(Ranks job) {
    Matcher accuracy = Pattern.compile("accuracy ([\\d.]+)%").matcher(job.output());
    assertThat(job.status() == 0 && accuracy.find()).as(job.output()).isTrue();
    return Double.parseDouble(accuracy.group(1));
  }
}
