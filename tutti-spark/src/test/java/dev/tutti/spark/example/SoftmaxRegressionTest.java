package dev.tutti.spark.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.tutti.spark.Sparks;
import dev.tutti.spark.example.SoftmaxRegression.Fit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class SoftmaxRegressionTest {
  private static final List<String> SAMPLES = List.of("1 [0, 1] [1.5, 2.0]", "0 [1] [-3.0]");

  private static SparkSession spark;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    spark = Sparks.local();
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  private static TrainingSet generated() {
    return TrainingSet.generate(Sparks.context(spark), new Model(12, 3), 600, 6, 3);
  }

  @Test
  void reachesTheLossAndAccuracyOfMllib() {
    Fit tutti = SoftmaxRegression.train(generated(), 0.01, 100);
    Fit mllib = SoftmaxRegression.trainWithMllib(spark, generated(), 0.01, 100);
    assertThat(tutti.loss()).isCloseTo(mllib.loss(), within(1e-6));
    assertThat(tutti.accuracy()).isCloseTo(mllib.accuracy(), within(0.004)).isGreaterThan(0.6);
  }

  @Test
  void theBenchmarksTwoDescentsAgree() {
    Model model = generated().model();
    JavaRDD<List<Sample>> blocks = generated().samples().glom().map(List::copyOf);
    double[] usual = Descent.withTreeAggregate(blocks, model, 0.001, 3);
    assertThat(usual).doesNotContain(0);
    assertThat(Descent.withTutti(blocks, model, 0.001, 3)).containsExactly(usual, within(1e-12));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.5,2,1\n0,-3,0\n",
        "\uFEFF1.5;2;1.0\r\n;;\r\n\r\n0; -3 ;0\r\n",
        "x\ty\tkind\n1.5\t2\t\"Dog, big\"\n0\t-3\tcat",
        "1.5,2,dog\n0,-3,cat;small",
        "0,1,target\n1.5,2,1\n0,-3,0\n",
        "# LIBSVM\n+1 1:1.5 2:2\n\n-1 2:-3\n"
      })
  void readsFilesAsTheyAreSaved(String text) throws IOException {
    assertThat(read(text, null)).isEqualTo(SAMPLES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"KIND", "1"})
  void findsTheLabelByNameOrNumber(String column) throws IOException {
    assertThat(read("kind,x,y\n1,1.5,2\n0,0,-3\n", column)).isEqualTo(SAMPLES);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1,5;2;1/0;3;0        | '1,5' is not a number
          1,2,1/#REF!,3,0      | '#REF!' is not a number
          1,2,0.5/2,3,0        | '0.5' is neither a whole number
          1,2,1/1,2,3,0        | 1,2,3,0
          Results/1,2,1/2,3,0  | Remove any title
          1,2,1/2,3,1          | two classes or more
          """)
  void namesWhatIsWrongWithAFile(String lines, String complaint) {
    assertThatThrownBy(() -> read(lines.replace('/', '\n'), null))
        .hasStackTraceContaining(complaint);
  }

  private List<String> read(String text, String label) throws IOException {
    Path file = Files.writeString(folder.resolve("data"), text);
    return DataFile.read(spark, file.toString(), label).samples().collect().stream()
        .map(
            s -> s.label() + " " + Arrays.toString(s.indices()) + " " + Arrays.toString(s.values()))
        .toList();
  }
}
