package dev.tutti.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tutti.FreePort;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.config.Variables;
import dev.tutti.net.AuthenticationException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoreRendezvousTest {
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final Duration SHORT = Duration.ofMillis(100);

  @TempDir Path directory;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, String> settings = new HashMap<>(Map.of("TUTTI_SECRET", "ours"));

  @AfterEach
  void endThreads() {
    threads.shutdownNow();
    threads.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "127.0.0.1", "localhost", "[::1]"})
  void theSameRanksMeetAgainAndAgain(String kind) throws Exception {
    URI place = place(kind);
    List<Future<?>> ranks = new ArrayList<>();
    for (int i = 4; i >= 0; i--) {
      int rank = i;
      ranks.add(
          threads.submit(
              () -> {
                for (int meeting = 0; meeting < 12; meeting++) {
                  meet(place, rank, 5, meeting);
                }
                return null;
              }));
    }
    for (Future<?> rank : ranks) {
      rank.get();
    }
    if (kind.equals("file")) {
      assertThat(Path.of(place)).isEmptyDirectory();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "127.0.0.1"})
  void namesTheRanksThatNeverCame(String kind) throws Exception {
    URI place = place(kind);
    assertThatThrownBy(() -> open(place, 1, 2, SHORT))
        .isInstanceOfSatisfying(
            TuttiTimeoutException.class, e -> assertThat(e.absentRanks()).containsExactly(0));
    // Rank 2's time has to cover a cold handshake, and then a roll call by rank 0.
    Future<?> host = threads.submit(() -> open(place, 0, 4, Duration.ofMillis(2500)));
    assertThatThrownBy(() -> open(place, 2, 4, Duration.ofMillis(1800)))
        .hasMessageContaining("never came: [1, 3]");
    assertThatThrownBy(host::get).hasMessageContaining("never came: [1, 3]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "127.0.0.1"})
  void refusesAnotherSizeAndADuplicateButGoesOn(String kind) throws Exception {
    URI place = place(kind);
    var twins = new ExecutorCompletionService<Boolean>(threads);
    twins.submit(() -> meet(place, 1, 3, 1));
    twins.submit(() -> meet(place, 1, 3, 1));
    while (kind.equals("file") && seats(place) < 2) {
      Thread.sleep(1);
    }
    Future<Boolean> host = threads.submit(() -> meet(place, 0, 3, 1));
    assertThatThrownBy(() -> twins.take().get()).hasMessageContaining("as rank 1");
    for (int rank : new int[] {2, 3}) {
      assertThatThrownBy(() -> open(place, rank, 4, LONG)).hasMessageContainingAll("be 4", "be 3");
    }
    meet(place, 2, 3, 1);
    assertThat(twins.take().get()).isEqualTo(host.get());
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "file, 1, 3, ours, Two processes have come",
    "file, 2, 4, ours, size to be 4",
    "127.0.0.1, 1, 3, ours, Two processes have come",
    "127.0.0.1, 2, 4, ours, size to be 4",
    "127.0.0.1, 2, 3, theirs, its secret differs; set TUTTI_SECRET"
  })
  void thoseWhoWaitAreToldWhyAProcessWasRefused(
      String kind, int rank, int size, String secret, String reason) throws Exception {
    URI place = place(kind);
    Duration wait = Duration.ofSeconds(3);
    Variables own = new Variables(Map.of("TUTTI_SECRET", secret));
    Future<?> sound = threads.submit(() -> open(place, 1, 3, LONG));
    Future<?> faulty = threads.submit(() -> StoreRendezvous.open(place, rank, size, own, LONG));
    assertThatThrownBy(() -> open(place, 0, 3, wait))
        .isInstanceOf(TuttiTimeoutException.class)
        .hasMessageContainingAll("never came: [2]", reason);
    sound.cancel(true);
    faulty.cancel(true);
  }

  @Test
  void ignoresWhatACrashedAttemptLeft() throws Exception {
    URI place = place("file");
    Future<?> crashed = threads.submit(() -> open(place, 1, 2, LONG).allGather(new byte[] {-1}));
    open(place, 0, 2, LONG).allGather(new byte[] {-1});
    crashed.get();
    for (String name : List.of("seat.1.5", "ticket.1.5", "seat.7.5", "seat.", "seat.x.y")) {
      Files.writeString(Path.of(place).resolve(name), "junk");
    }
    Future<Boolean> host = threads.submit(() -> meet(place, 0, 2, 2));
    assertThat(meet(place, 1, 2, 2)).isEqualTo(host.get());
  }

  @Test
  void isPrivateOnlyInAClosedDirectoryOrOverTls() throws Exception {
    assertThat(meet(place("file"), 0, 1, 1)).isTrue();
    Files.setPosixFilePermissions(
        Path.of(place("file")), PosixFilePermissions.fromString("rwxr-x---"));
    assertThat(meet(place("file"), 0, 1, 1)).isFalse();
    URI place = place("127.0.0.1");
    assertThat(meet(place, 0, 1, 1)).isFalse();
    settings.put("TUTTI_TLS", "on");
    Future<Boolean> host = threads.submit(() -> meet(place, 0, 2, 2));
    assertThat(meet(place, 1, 2, 2)).isTrue();
    assertThat(host.get()).isTrue();
  }

  @Test
  void aTakenPortAnotherSecretAndAnotherJobAreExplained() throws Exception {
    URI place = place("127.0.0.1");
    Future<Boolean> host = threads.submit(() -> meet(place, 0, 2, 1));
    var otherSecret = new Variables(Map.of("TUTTI_SECRET", "theirs"));
    assertThatThrownBy(() -> StoreRendezvous.open(place, 1, 2, otherSecret, LONG))
        .isInstanceOf(AuthenticationException.class)
        .hasMessageContaining("TUTTI_SECRET")
        .hasMessageNotContaining("theirs");
    assertThatThrownBy(() -> open(place, 0, 2, LONG))
        .isInstanceOf(BindException.class)
        .hasMessageContaining(place.toString());
    var otherJob = new Variables(Map.of("TUTTI_SECRET", "ours", "TUTTI_JOB", "other"));
    assertThatThrownBy(() -> StoreRendezvous.open(place, 1, 2, otherJob, SHORT))
        .isInstanceOf(TuttiTimeoutException.class);
    assertThat(meet(place, 1, 2, 1)).isEqualTo(host.get());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://localhost",
        "tcp://localhost:0",
        "tcp://localhost:65536",
        "tcp://::1:5",
        "udp://localhost:5",
        "file:relative",
        "/path"
      })
  void refusesABadPlace(String place) {
    assertThatThrownBy(() -> open(URI.create(place), 0, 2, LONG))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(place);
  }

  /** Holds a meeting of up to two rounds, and returns whether it was private. */
  private boolean meet(URI place, int rank, int size, int meeting) throws IOException {
    try (Rendezvous rendezvous = open(place, rank, size, LONG)) {
      for (int round = 0; round < meeting % 3; round++) {
        List<byte[]> payloads = rendezvous.allGather(payload(rank, meeting + round));
        assertThat(payloads).hasSize(size);
        for (int each = 0; each < size; each++) {
          assertThat(payloads.get(each)).isEqualTo(payload(each, meeting + round));
        }
      }
      assertThat(rendezvous.localAddress().filter(InetAddress::isLoopbackAddress).isPresent())
          .isEqualTo(size > 1 && place.getScheme().equals("tcp"));
      return rendezvous.isPrivate();
    }
  }

  private static byte[] payload(int rank, int mark) {
    byte[] payload = new byte[rank];
    Arrays.fill(payload, (byte) mark);
    return payload;
  }

  private static int seats(URI place) {
    String[] names = Path.of(place).toFile().list();
    return names == null ? 0 : names.length;
  }

  private Rendezvous open(URI place, int rank, int size, Duration timeout) throws IOException {
    return StoreRendezvous.open(place, rank, size, new Variables(settings), timeout);
  }

  private URI place(String kind) throws IOException {
    if (kind.equals("file")) {
      return directory.resolve("not/yet").toUri();
    }
    InetAddress address = InetAddress.getByName(kind);
    assumeTrue(NetworkInterface.getByInetAddress(address) != null, "this host has no " + kind);
    return URI.create("tcp://" + kind + ":" + FreePort.pick());
  }
}
