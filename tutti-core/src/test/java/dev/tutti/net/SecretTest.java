package dev.tutti.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.config.Variables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretTest {
  @TempDir Path home;

  @Test
  void ranksThatRaceMakeOnePrivateFile() throws Exception {
    CyclicBarrier start = new CyclicBarrier(16);
    Callable<Secret> rank =
        () -> {
          start.await();
          return Secret.find(new Variables(Map.of("HOME", home.toString())));
        };
    Path file = home.resolve(".tutti/secret");
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Secret> found : threads.invokeAll(Collections.nCopies(16, rank))) {
        String text = Files.readString(file).strip();
        assertThat(new String(found.get().bytes(), UTF_8)).hasSize(64).isEqualTo(text);
        assertThat(found.get().toString()).doesNotContain(text);
      }
    }
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(file.getParent().toFile().list()).containsExactly("secret");
  }

  @Test
  void theVariableWins() throws Exception {
    var variables = new Variables(Map.of("HOME", home.toString(), "TUTTI_SECRET", "ours"));
    assertThat(Secret.find(variables).bytes()).isEqualTo("ours".getBytes(UTF_8));
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void refusesAFileThatOthersCanRead() throws Exception {
    var variables = new Variables(Map.of("HOME", home.toString()));
    Secret.find(variables);
    Files.setPosixFilePermissions(
        home.resolve(".tutti/secret"), PosixFilePermissions.fromString("rw-r--r--"));
    assertThatThrownBy(() -> Secret.find(variables))
        .hasMessageContainingAll("0600", "TUTTI_SECRET");
  }
}
