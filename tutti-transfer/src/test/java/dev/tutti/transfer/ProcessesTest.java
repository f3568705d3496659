package dev.tutti.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.tutti.Kill;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Agents in real processes, which are killed and stopped. A set-up is a back end and its variant.
 */
@Timeout(value = 120, threadMode = SEPARATE_THREAD) // An interrupt does not end a read from a pipe.
class ProcessesTest {
  /** Passes over the region in a transfer that does not end by itself. */
  private static final int ENDLESS = 100_000;

  private final List<Process> started = new ArrayList<>();

  private final class Child {
    final Process process;
    final BufferedReader out;

    Child(String name, String setUp, String timeout) throws IOException {
      String[] parts = setUp.split("/", -1);
      ProcessBuilder builder =
          new ProcessBuilder(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "--enable-native-access=ALL-UNNAMED",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-cp",
              System.getProperty("java.class.path"),
              AgentProgram.class.getName(),
              name,
              String.valueOf(!parts[1].equals("private")));
      builder
          .environment()
          .putAll(
              Map.of(
                  "TUTTI_TRANSPORTS",
                  parts[0],
                  "TUTTI_SECRET",
                  "a test's secret",
                  "TUTTI_TIMEOUT",
                  timeout,
                  "TUTTI_REMOTE_AGENTS",
                  "off",
                  "FI_PROVIDER",
                  parts[1],
                  "UCX_TLS",
                  parts[1]));
      process = builder.redirectErrorStream(true).start();
      started.add(process);
      out = process.inputReader();
    }

    void tell(String command) throws IOException {
      process.outputWriter().append(command).append('\n').flush();
    }

    String answer() throws IOException {
      StringBuilder noise = new StringBuilder();
      for (String line = out.readLine(); line != null; line = out.readLine()) {
        if (line.startsWith("> ")) {
          return line.substring(2);
        }
        noise.append(line).append('\n');
      }
      throw new AssertionError("The agent's process has ended:\n" + noise);
    }

    String ask(String command) throws IOException {
      tell(command);
      return answer();
    }

    void signal(String name) throws Exception {
      Kill.signal(name, process.pid());
    }
  }

  private Child initiator;
  private Child target;

  private void start(String setUp, String timeout) throws IOException {
    Fixture.requireLibrary(setUp.substring(0, setUp.indexOf('/')));
    initiator = new Child("initiator", setUp, timeout);
    target = new Child("target", setUp, timeout);
  }

  private void prepare(String direction, int passes) throws IOException {
    assertThat(initiator.ask(direction + " " + target.ask("metadata") + " " + passes)).hasSize(3);
  }

  private void startEndlessWrite() throws IOException {
    initiator.ask("fill 1");
    String hash = initiator.ask("hash");
    prepare("write", ENDLESS);
    initiator.tell("move");
    while (!target.ask("hash").equals(hash)) {
      assertThat(initiator.process.isAlive()).isTrue();
    }
  }

  @AfterEach
  void endAll() throws IOException {
    started.forEach(process -> process.destroyForcibly().onExit().join());
    for (Process process : started) {
      // libfabric's shm provider names its file after the process, and a killed one leaves it.
      Files.deleteIfExists(Path.of("/dev/shm", process.pid() + ":0:0"));
    }
  }

  static Stream<String> setUps() {
    return Stream.of(
        "shm/shared", "shm/private", "tcp/private", "ofi/tcp", "ofi/shm", "ucx/tcp", "ucx/sm,tcp");
  }

  @Test
  void aKilledNeighbourIsAnErrorThoughItsPagesAreStillMapped() throws Exception {
    dataMovesBothWaysUntilTheTargetIsKilled("shm/shared");
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("setUps")
  void dataMovesBothWaysUntilTheTargetIsKilled(String setUp) throws Exception {
    start(setUp, "60s");
    for (String direction : List.of("read", "write")) {
      Child source = direction.equals("write") ? initiator : target;
      source.ask("fill " + direction.length());
      String hash = source.ask("hash");
      prepare(direction, 1);
      assertThat(initiator.ask("move")).isEqualTo("ok");
      assertThat(target.ask("take")).isEqualTo("moved");
      assertThat(List.of(initiator.ask("hash"), target.ask("hash"))).containsOnly(hash);
    }
    target.process.destroyForcibly().waitFor();
    assertThat(initiator.ask("move")).startsWith("PEER_LOST").contains("'target'");
    assertThat(initiator.ask("free")).isEqualTo("ok");
    initiator.process.getOutputStream().close();
    assertThat(initiator.process.waitFor()).isZero();
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("setUps")
  void killingTheTargetEndsATransferUnderWay(String setUp) throws Exception {
    start(setUp, "60s");
    startEndlessWrite();
    target.process.destroyForcibly();
    assertThat(initiator.answer()).startsWith("PEER_LOST");
    assertThat(initiator.ask("free")).isEqualTo("ok");
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("setUps")
  void aTargetOutlivesAKilledInitiator(String setUp) throws Exception {
    start(setUp, "60s");
    if (setUp.startsWith("ucx")) {
      // UCX itself can abort or jam a target whose initiator dies in mid-write: see transfer.md.
      prepare("write", 1);
      assertThat(initiator.ask("move")).isEqualTo("ok");
    } else {
      startEndlessWrite();
    }
    initiator.process.destroyForcibly();

    initiator = new Child("successor", setUp, "60s");
    prepare("read", 1);
    assertThat(initiator.ask("move")).isEqualTo("ok");
    assertThat(initiator.ask("hash")).isEqualTo(target.ask("hash"));
    assertThat(target.ask("free")).isEqualTo("ok");
    assertThat(initiator.ask("move")).startsWith("STALE");
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"shm/shared", "tcp/private", "ofi/tcp", "ucx/tcp"})
  void stoppedPeersCostATimeoutAndNoMore(String setUp) throws Exception {
    start(setUp, "5s");
    prepare("write", 1);
    initiator.signal("STOP");
    assertThat(target.ask("deregister")).contains("TuttiTimeoutException", "'initiator'");
    initiator.signal("CONT");
    assertThat(target.ask("free")).isEqualTo("ok");

    target = new Child("target", setUp, "5s");
    prepare("write", 1);
    target.signal("STOP");
    assertThat(initiator.ask("move")).contains("TuttiTimeoutException", "'target'");
    assertThat(initiator.ask("free")).isEqualTo("ok");
  }
}
