package dev.tutti.djl;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
@Timeout(300)
class DataParallelTrainerTest {
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void ranksReachTheWeightsOfOneProcess(int ranks, @TempDir Path directory) throws Exception {
    Ranks job = Ranks.run(directory, ranks, Scenarios.class.getName());

    assertThat(job.status()).as(job.output()).isZero();
    assertThat(job.output().lines().filter("passed"::equals)).hasSize(ranks);
  }
}
