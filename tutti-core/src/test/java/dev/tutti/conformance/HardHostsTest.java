package dev.tutti.conformance;

import static dev.tutti.conformance.Ranks.assertBlame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.PeerFailedException;
import dev.tutti.Prerequisites;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes in containers and under limits, and what they leave behind. */
@Tag("long")
@EnabledOnOs(OS.LINUX)
class HardHostsTest {
  private static final String OWN_PIDS = "unshare --pid --ipc --fork --kill-child --mount-proc";

  @TempDir Path directory;

  /** A {@code /dev/shm} of a test's own, which lasts as long as the process that mounted it. */
  private record DevShm(Process holder) implements AutoCloseable {
    static DevShm of(String size) throws Exception {
      requireTheRightTo("unshare --mount mount -t tmpfs tmpfs /dev/shm");
      String script = "mount -t tmpfs -o size=" + size + " tmpfs /dev/shm && echo && exec cat";
      Process holder = new ProcessBuilder("unshare", "--mount", "sh", "-c", script).start();
      assertThat(holder.inputReader().readLine()).isEmpty();
      return new DevShm(holder);
    }

    List<String> enter(String wrapper) {
      return words("nsenter --mount --target " + holder.pid() + " " + wrapper);
    }

    Path path() {
      return Path.of("/proc/" + holder.pid() + "/root/dev/shm");
    }

    @Override
    public void close() {
      holder.destroy();
    }
  }

  private static List<String> words(String command) {
    return List.of(command.strip().split(" "));
  }

  private static boolean succeeds(String command) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(words(command)).redirectErrorStream(true);
    return builder.redirectOutput(Redirect.DISCARD).start().waitFor() == 0;
  }

  private static void requireTheRightTo(String command) throws Exception {
    Prerequisites.programs(words(command).getFirst());
    Prerequisites.require(succeeds(command), "the right to run " + command);
  }

  private static Map<String, String> nativeCalls(String onOrOff) {
    return Map.of("TUTTI_NATIVE", onOrOff);
  }

  private static void runCollectivesOnOneHost(Ranks ranks) throws Exception {
    ranks.connect();
    assertThat(ranks.askAll("neighbours")).containsOnly("2");
    assertThat(ranks.askAll("collectives")).containsOnly("ok");
  }

  @ParameterizedTest
  @CsvSource({"on, true", "off, true", "off, false"})
  void aTinyOrFullDevShmIsNoObstacle(String nativeCalls, boolean full) throws Exception {
    try (DevShm shm = DevShm.of("64k");
        Ranks ranks = new Ranks(2, directory, nativeCalls(nativeCalls), _ -> shm.enter(""))) {
      Files.write(shm.path().resolve("ballast"), new byte[full ? 64 << 10 : 0]);
      runCollectivesOnOneHost(ranks);
    }
  }

  @Test
  void ranksInSeparatePidAndIpcNamespacesShareMemoryAndNoticeADeath() throws Exception {
    requireTheRightTo(OWN_PIDS + " true");
    try (Ranks ranks = new Ranks(2, directory, Map.of(), _ -> words(OWN_PIDS))) {
      runCollectivesOnOneHost(ranks);
      ranks.get(0).kill();

      assertBlame(ranks.ask("sum", 1), PeerFailedException.class, 0, "died");
      assertThat(ranks.ask("shrink", 1)).containsOnly("[1]");
    }
  }

  @Test
  void ranksWithOneHostNameButSeparateDevShmsUseTheNetwork() throws Exception {
    try (DevShm shm = DevShm.of("64m");
        Ranks ranks =
            new Ranks(2, directory, Map.of(), rank -> rank == 0 ? shm.enter("") : List.of())) {
      ranks.connect();

      assertThat(ranks.askAll("neighbours")).containsOnly("1");
    }
  }

  @Test
  void oneRankMayBeDeniedProcessVmReadv() throws Exception {
    try (Ranks ranks = new Ranks(2, directory, Map.of())) {
      assertThat(ranks.ask("deny-process-vm-readv", 1)).containsOnly("ok");
      runCollectivesOnOneHost(ranks);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void aRankThatRunsOutOfDescriptorsTakesNoSlowPeerForDead(String transport) throws Exception {
    Prerequisites.programs("prlimit");
    Map<String, String> settings = Map.of("TUTTI_TRANSPORTS", transport);
    try (Ranks ranks = new Ranks(2, directory, settings, _ -> words("prlimit --nofile=128"))) {
      ranks.connect();
      waitForALateRank(ranks, 700); // Loading a class from a directory takes a descriptor too.
      ranks.ask("use-up-descriptors", 0);
      waitForALateRank(ranks, 1500); // After a second, it tries to show the group over JMX.
    }
  }

  private static void waitForALateRank(Ranks ranks, int millis) throws Exception {
    ranks.tell("sum", 0);
    Thread.sleep(millis);
    ranks.tell("sum", 1);
    assertThat(ranks.answers(0, 1)).containsOnly("2");
  }

  @Test
  void aGroupThatLacksADescriptorSaysSoOnEveryRankAndItsParentGoesOn() throws Exception {
    Prerequisites.programs("prlimit");
    try (Ranks ranks = new Ranks(2, directory, Map.of(), _ -> words("prlimit --nofile=128"))) {
      ranks.connect();
      waitForALateRank(ranks, 700);
      assertThat(ranks.askAll("split")).containsOnly("ok");
      ranks.ask("use-up-descriptors", 1);

      assertBlame(ranks.askAll("split"), PeerFailedException.class, 1, "limit of open files");
      assertThat(ranks.askAll("sum")).containsOnly("2");
    }
  }

  @Test
  void aCpuQuotaIsSeenAndTheJobRunsWithinIt() throws Exception {
    Path version1 = Path.of("/sys/fs/cgroup/cpu");
    boolean old = Files.exists(version1.resolve("cpu.cfs_quota_us"));
    Path parent = old ? version1 : version1.getParent();
    Prerequisites.require(Files.isWritable(parent), "the right to make a cgroup in " + parent);
    Prerequisites.require(Runtime.getRuntime().availableProcessors() > 1, "two CPUs");
    Path cgroup = Files.createTempDirectory(parent, "tutti-");
    try {
      Files.writeString(cgroup.resolve(old ? "cpu.cfs_quota_us" : "cpu.max"), "100000");
      String script = "echo $$ > " + cgroup + "/cgroup.procs && exec \"$@\"";
      try (Ranks ranks =
          new Ranks(2, directory, Map.of(), _ -> List.of("sh", "-c", script, "sh"))) {
        runCollectivesOnOneHost(ranks);
        assertThat(ranks.askAll("quota")).containsOnly("1");
      }
    } finally {
      Files.delete(cgroup);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void noRoundOfSetUpHasAFileThatAKillCouldLeave(String nativeCalls) throws Exception {
    try (DevShm shm = DevShm.of("64m");
        Ranks ranks = new Ranks(2, directory, nativeCalls(nativeCalls), _ -> shm.enter(""))) {
      assertThat(ranks.askAll("connect-and-list-files")).containsOnly("[]");
      assertThat(ranks.askAll("neighbours")).containsOnly("2");
    }
  }

  /** The first file proves that they share a host, and the second is their memory. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void acrossPidNamespacesASurvivorDeletesTheFileOfARankThatDiesInSetUp(int file) throws Exception {
    requireTheRightTo(OWN_PIDS + " true");
    // Rank 0 is on another host, so that the death does not take the meeting place along.
    try (DevShm shm = DevShm.of("64m");
        Ranks ranks =
            new Ranks(3, directory, Map.of(), rank -> rank > 0 ? shm.enter(OWN_PIDS) : List.of())) {
      ranks.tell("connect-and-die-with-a-file " + file, 1);

      assertBlame(ranks.ask("connect", 0, 2), PeerFailedException.class, 1);
      assertThat(shm.path()).isEmptyDirectory();
    }
  }

  @ParameterizedTest
  @CsvSource({"tcp, 0, 1", "tcp, 1, 4", "file, 0, 3", "file, 1, 1"})
  void aRankThatDiesInTheRendezvousIsNamedAndCanBeReplaced(String way, int victim, int round)
      throws Exception {
    Path meeting = directory.resolve("meeting");
    String place = way.equals("file") ? meeting.toUri().toString() : "env://";
    try (Ranks ranks = new Ranks(3, directory, Map.of("TUTTI_RENDEZVOUS", place))) {
      ranks.tell("connect-and-die " + round, victim);
      assertBlame(ranks.ask("connect", ranks.allBut(victim)), PeerFailedException.class, victim);

      assertThat(ranks.get(victim).exit()).isEqualTo(137);
      ranks.start(victim);
      ranks.connect();
      assertThat(meeting.toFile().list()).isNullOrEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void noOtherUserCanOpenAJobsMemory(String nativeCalls) throws Exception {
    String asNobody = "setpriv --reuid=65534 --regid=65534 --clear-groups ";
    requireTheRightTo(asNobody + "true");
    try (Ranks ranks = new Ranks(2, directory, nativeCalls(nativeCalls))) {
      ranks.connect();

      List<Path> ways = waysToTheMemoryOf(ranks.get(0).pid());
      assertThat(ways).isNotEmpty();
      for (Path way : ways) {
        assertThat(Files.readSymbolicLink(way).toString()).endsWith("(deleted)");
        assertThat(succeeds("head -c1 " + way)).isTrue();
        assertThat(succeeds(asNobody + "head -c1 " + way)).isFalse();
      }
    }
  }

  private static List<Path> waysToTheMemoryOf(long pid) throws IOException {
    List<Path> ways = new ArrayList<>();
    for (String kind : List.of("fd", "map_files")) {
      try (Stream<Path> links = Files.list(Path.of("/proc/" + pid, kind))) {
        for (Path link : links.toList()) {
          if (leadsToAJobsMemory(link)) {
            ways.add(link);
          }
        }
      }
    }
    return ways;
  }

  private static boolean leadsToAJobsMemory(Path link) throws IOException {
    try {
      return Files.readSymbolicLink(link).toString().matches(".*tutti-[0-9a-f]{32}.*");
    } catch (NoSuchFileException closedMeanwhile) {
      return false; // Even an idle JVM opens files, such as its cgroup's limits.
    }
  }
}
