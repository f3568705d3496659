package dev.tutti.cli.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.manual.Page;
import dev.tutti.manual.Sample;
import dev.tutti.manual.SampleSuite;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SamplesTest extends SampleSuite {
  @TempDir Path folder;

  @Test
  void noSampleEscapesTheCompiler() {
    assertThat(Sample.in(Page.all())).noneMatch(SamplesTest::escapes);
  }

  @Test
  void aSampleWithNoTestOrNoLanguageEscapes() throws IOException {
    String page =
        """
        <!-- given in tutti-ofi: -->
        ```java
        comm.barrier();
        ```
        ```
        comm.barrier(); // Waits.
        ```

            comm.barrier();

        ```scala
        comm.barrier()
        ```
        ```Java
        comm.barrier();
        ```
        ```text
        Done;
        ```
        """;
    assertThat(samplesOf(page))
        .filteredOn(SamplesTest::escapes)
        .extracting(Sample::line)
        .containsExactly(3, 6, 9, 12);
  }

  @Test
  void anErrorNamesItsLineOnThePage() throws IOException {
    String page =
        """
        <!-- given: import dev.tutti.transfer.*;
          Agent agent; -->
        ```java
        agent.close();
        comm.allReduce("text", ReduceOp.SUM);
        ```
        ```java
        void main() {
          Tutti.connect(); // A whole program needs its imports.
        }
        ```
        """;
    assertThat(errorsIn(samplesOf(page)))
        .map(error -> error.substring(0, error.indexOf(": ")))
        .containsExactly("page.md:5", "page.md:9");
  }

  private List<Sample> samplesOf(String page) throws IOException {
    return Sample.in(List.of(Page.read(Files.writeString(folder.resolve("page.md"), page))));
  }

  private static boolean escapes(Sample sample) {
    return switch (sample.language()) {
      case "java" -> !hasSamplesTest(sample.module());
      case "scala" -> !sample.module().equals("tutti-spark");
      case "" -> sample.code().lines().anyMatch(line -> line.matches(".*;\\s*(//.*)?"));
      default -> false;
    };
  }

  private static boolean hasSamplesTest(String module) {
    try (Stream<Path> files = Files.walk(Page.ROOT.resolve(module).resolve("src/test/java"))) {
      return files.anyMatch(file -> file.endsWith("SamplesTest.java"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
