package dev.tutti.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.Shell.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code examples/ConjugateGradient.java}, started by {@code bin/tutti run}. */
class ConjugateGradientTest {
  @TempDir static Path directory;

  @BeforeAll
  static void compile() throws Exception {
    Examples.compile("ConjugateGradient", directory);
  }

  @Test
  void approachesTheExactSolutionWithNoArguments() throws Exception {
    assertThat(error(run(3, ""))).isLessThan(1e-5);
  }

  @Test
  void givesTheSameAnswerWithMoreRanksThanRows() throws Exception {
    assertThat(error(run(4, "3"))).isEqualTo(error(run(1, "3")));
  }

  @Test
  void explainsABadSizeOnce() throws Exception {
    Result result = run(2, "0");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).containsOnlyOnce("Usage: ConjugateGradient");
  }

  private static Result run(int ranks, String arguments) throws Exception {
    return new Shell(directory).run("tutti run -n " + ranks + " ConjugateGradient " + arguments);
  }

  private static double error(Result result) {
    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.lines()).singleElement().asString().endsWith(": converged");
    return Double.parseDouble(result.out().replaceAll("(?s).*error (\\S+):.*", "$1"));
  }
}
