package dev.tutti.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Store;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.Work;
import dev.tutti.config.Variables;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What does not depend on the back end. */
class AgentTest extends Fixture {
  private final Agent agent = open("a");
  private final Agent other = open("b");
  private final MemorySegment memory = fill(own(agent.newArena()).allocate(8192), 1);
  private final Region region = agent.register("mine", memory);

  private Region remote(Agent owner, MemorySegment segment) {
    owner.register("theirs", segment);
    return agent.connect(owner.metadata()).region("theirs");
  }

  @Test
  void neighboursMergeOnlyWhereBothSidesAreContiguous() {
    BlockList theirs = remote(other, Arena.ofAuto().allocate(8192)).blocks(1024);
    Transfer transfer =
        agent.write(region.blocks(1024).select(0, 1, 2, 3, 5, 6), theirs.select(1, 2, 3, 5, 6, 7));
    transfer.post().await();

    Transfer.Timing timing = transfer.timing();
    assertThat(timing.pieces()).isEqualTo(3);
    assertThat(timing.bytes()).isEqualTo(6144);
    assertThat(List.of(timing.prepare(), timing.post(), timing.transfer()))
        .allMatch(Duration::isPositive);
    assertThat(transfer.cancel()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"TUTTI_TRANSPORTS,'tcp,shm',shm", "TUTTI_TRANSPORTS,TCP,tcp", "TUTTI_NATIVE,off,tcp"})
  void theInitiatorsBestBackendThatBothHaveIsPicked(String name, String value, String backend) {
    Agent target = open("c", name, value);
    Region theirs = remote(target, own(target.newArena()).allocate(8192));
    assertThat(agent.read(whole(region), whole(theirs)).backend()).isEqualTo(backend);
  }

  @Test
  void agentsFindEachOtherThroughAStore() {
    Store store = own(Store.inProcess());
    other.publish(store);
    agent.connect(store, "b").send(new byte[] {1, 2}).await();
    assertThat(other.takeNotification().bytes()).containsExactly(1, 2);

    other.withdraw(store);
    assertThatThrownBy(() -> agent.connect(store.withTimeout(Duration.ofMillis(1)), "b"))
        .isInstanceOf(TuttiTimeoutException.class);
  }

  @Test
  void badListsAreRefusedBeforeAnyTraffic() {
    Region theirs = remote(other, Arena.ofAuto().allocate(8192).asReadOnly());
    Map<String, Runnable> mistakes =
        Map.of(
            "8 bytes at offset 8185 lie outside", () -> theirs.block(8185, 8),
            "offset -1", () -> theirs.block(-1, 1),
            "9223372036854775807 bytes", () -> theirs.block(1, Long.MAX_VALUE),
            "no block 2", () -> theirs.blocks(4096).select(2),
            "have 1 and 2", () -> agent.read(whole(region), theirs.blocks(4096)),
            "block 0 has 8192", () -> agent.read(whole(region), theirs.blocks(4096).select(0)),
            "read-only", () -> agent.write(whole(region), whole(theirs)),
            "second list", () -> agent.read(whole(theirs), whole(region)),
            "another agent", () -> other.read(whole(region), whole(theirs)),
            "cannot share",
                () ->
                    agent.read(
                        region.blocks(4096),
                        BlockList.of(theirs.block(0, 4096), region.block(0, 4096))));
    mistakes.forEach(
        (words, call) ->
            assertThatThrownBy(call::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(words));
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // The fixture closes it.
  void memoryThatNoOtherThreadCanTouchIsRefused() {
    for (MemorySegment bad :
        List.of(MemorySegment.ofArray(new byte[8]), own(Arena.ofConfined()).allocate(8))) {
      assertThatThrownBy(() -> agent.register("bad", bad)).hasMessageContaining("Arena.ofShared()");
    }
    assertThatThrownBy(() -> agent.register("mine", memory)).hasMessageContaining("already");
  }

  @Test
  void metadataThatIsCutShortIsRefused() {
    byte[] metadata = agent.metadata();
    for (int length = 0; length < metadata.length; length++) {
      byte[] cut = Arrays.copyOf(metadata, length);
      assertThatThrownBy(() -> other.connect(cut)).isInstanceOf(IllegalArgumentException.class);
    }
    metadata[7]++;
    assertThatThrownBy(() -> other.connect(metadata)).hasMessageContaining("format 2");
  }

  @Test
  void strangersAndUnencryptedBackendsAreRefused() {
    assertThatThrownBy(() -> open("c", "TUTTI_SECRET", "wrong").connect(agent.metadata()))
        .hasMessageContaining("secret differs");
    assertThatThrownBy(() -> open("d", "TUTTI_TLS", "on", "TUTTI_TRANSPORTS", "shm,ucx"))
        .hasMessageContaining("cannot encrypt");
    assertThat(AgentSettings.of(new Variables(Map.of())).loopbackOnly()).isTrue();
    assertThat(AgentSettings.of(new Variables(Map.of("TUTTI_INTERFACE", "lo"))).loopbackOnly())
        .isFalse();
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // When it closes is the point.
  void aCallersArenaCannotCloseUnderItsRegions() {
    Arena arena = Arena.ofShared();
    MemorySegment segment = arena.allocate(16);
    Region first = agent.register("first", segment);
    other.register("second", segment);

    first.close();
    assertThatThrownBy(arena::close).isInstanceOf(IllegalStateException.class);
    other.close();
    arena.close();
    assertThatThrownBy(() -> agent.register("late", segment)).hasMessageContaining("closed");
  }

  @Test
  void closingAnAgentsArenaDeregistersItsRegions() {
    Arena arena = other.newArena();
    Transfer transfer = agent.write(whole(region), whole(remote(other, arena.allocate(8192))));
    transfer.post().await();
    arena.close();

    assertThat(arena.scope().isAlive()).isFalse();
    assertFails(Reason.STALE, transfer::post);
  }

  @Test
  void deviceMemoryIsRefusedByBackendsThatWouldTouchIt(@TempDir Path directory) {
    Region device = agent.register("device", DeviceMemory.cuda(0, 4096, 8192));
    other.register("device", DeviceMemory.gaudi(0, 4096, 8192).inDmaBuf(99, 0));
    Region host = remote(other, Arena.ofAuto().allocate(8192));
    Region farDevice = agent.connect(other.metadata()).region("device");

    for (Region to : List.of(host, region, agent.register(directory.resolve("file"), 8192))) {
      assertFails(Reason.UNSUPPORTED, () -> agent.write(whole(device), whole(to)));
    }
    assertFails(Reason.UNSUPPORTED, () -> agent.read(whole(region), whole(farDevice)));
  }

  @Test
  void blocksGoToAFileAndBack(@TempDir Path directory) throws IOException {
    Path path = directory.resolve("checkpoint");
    try (Region file = agent.register(path, 8192)) {
      agent.write(region.blocks(4096), file.blocks(4096).select(1, 0)).post().await();
      assertThat(other.connect(agent.metadata()).regions())
          .extracting(Region::name)
          .containsExactly("mine");
    }
    MemorySegment saved = MemorySegment.ofArray(Files.readAllBytes(path));
    assertSame(saved.asSlice(4096), memory.asSlice(0, 4096));

    Transfer restore = agent.read(whole(region), whole(agent.register(path)));
    restore.post().await();
    assertSame(memory, saved);
    Files.write(path, new byte[100]);
    assertThatThrownBy(() -> restore.post().await()).hasMessageContaining("has become shorter");
  }

  @Test
  void anAgentCopiesWithinItself() {
    Transfer copy = agent.write(region.blocks(4096).select(0), region.blocks(4096).select(1));
    copy.post().await();
    assertSame(memory.asSlice(4096), memory.asSlice(0, 4096));
    assertThatThrownBy(() -> copy.post(new byte[1])).hasMessageContaining("no peer");
  }

  @Test
  void aFullInboxIsAnErrorOnTheSenderAndLosesNothing() {
    Peer peer = agent.connect(other.metadata());
    byte[] longest = new byte[Notification.MAX_BYTES];
    int room = Inbox.MAX_BYTES / longest.length;
    IntStream.range(0, room).mapToObj(_ -> peer.send(longest)).toList().forEach(Work::await);

    assertFails(Reason.FAILED, () -> peer.send(new byte[1]).await());
    assertThat(
            Stream.generate(() -> other.pollNotification(Duration.ZERO))
                .takeWhile(Optional::isPresent)
                .count())
        .isEqualTo(room);
    assertThatThrownBy(() -> peer.send(new byte[longest.length + 1])).hasMessageContaining("65536");
  }
}
