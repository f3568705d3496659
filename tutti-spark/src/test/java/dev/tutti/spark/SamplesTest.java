package dev.tutti.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.manual.Sample;
import dev.tutti.manual.SampleSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SamplesTest extends SampleSuite {
  static List<Sample> scalaSamples() {
    return samples("scala");
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("scalaSamples")
  void theScalaSamplesCompile(Sample sample, @TempDir Path classes) throws IOException {
    String text =
        "object Sample { import dev.tutti._;%s\n%s}".formatted(sample.given(), sample.code());
    Path source = Files.writeString(classes.resolve("Sample.scala"), text);
    String[] arguments = {"-usejavacp", "-d", classes.toString(), source.toString()};
    assertThat(scala.tools.nsc.Main.process(arguments)).isTrue();
  }
}
