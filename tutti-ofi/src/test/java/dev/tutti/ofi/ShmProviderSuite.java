package dev.tutti.ofi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Communicator;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import dev.tutti.conformance.Ranks;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shm provider, which serves only ranks that are processes. */
@Tag("long")
abstract class ShmProviderSuite {
  abstract Map<String, String> settings();

  @Test
  void processesRunEveryCollective(@TempDir Path directory) throws Exception {
    try (Ranks ranks = new Ranks(3, directory, settings())) {
      ranks.connect();

      assertThat(ranks.askAll("collectives")).containsOnly("ok");
      assertThat(ranks.askAll("split")).containsOnly("ok");
      assertThat(ranks.askAll("close")).containsOnly("ok");
    }
  }

  @Test
  void threadsGetAnErrorAndNoCrash() {
    Tutti.Builder job = Tutti.builder();
    settings().forEach(job::set);

    assertThatThrownBy(() -> job.runThreads(3, Communicator::barrier))
        .isInstanceOf(TuttiException.class)
        .hasMessageContaining("Put shm first");
  }
}
