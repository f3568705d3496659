package dev.tutti.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.transfer.TransferException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every back end promises. */
abstract class BackendSuite extends Fixture {
  private final String backend;
  private final boolean shared;
  private final String[] settings;

  Agent initiator;
  Agent target;
  MemorySegment near;
  MemorySegment far;
  Region local;
  Region exposed;
  Peer peer;
  Region remote;

  BackendSuite(String backend, boolean shared, String... settings) {
    this.backend = backend;
    this.shared = shared;
    this.settings =
        Stream.concat(Stream.of("TUTTI_TRANSPORTS", backend), Stream.of(settings))
            .toArray(String[]::new);
  }

  @BeforeEach
  void connect() {
    requireLibrary(backend);
    initiator = open("initiator", settings);
    target = open("target", settings);
    near = fill(allocate(initiator, 3 * MIB), 1);
    far = fill(allocate(target, 3 * MIB), 2);
    local = initiator.register("near", near);
    exposed = target.register("far", far);
    peer = initiator.connect(target.metadata());
    remote = peer.region("far");
  }

  private MemorySegment allocate(Agent agent, long bytes) {
    return (shared ? own(agent.newArena()) : Arena.ofAuto()).allocate(bytes);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void scatteredBlocksLandWhereTheyBelongAndNowhereElse(boolean writes) {
    MemorySegment other = fill(allocate(target, 100_000), 3);
    target.register("other", other);
    Region remoteOther = initiator.connect(target.metadata()).region("other");
    MemorySegment[] expected = {copyOf(near), copyOf(far), copyOf(other)};
    List<Block> here = new ArrayList<>();
    List<Block> there = new ArrayList<>();
    Random random = new Random(4);
    long[] next = {1, 3, 5};
    for (int index = 0; index < 3000; index++) {
      int side = index % 100 == 7 ? 2 : 1;
      long bytes = index == 50 ? MIB + 11 : index % 500 == 9 ? 40_000 : random.nextInt(300);
      here.add(local.block(next[0], bytes));
      there.add((side == 1 ? remote : remoteOther).block(next[side], bytes));
      MemorySegment mine = expected[0].asSlice(next[0], bytes);
      MemorySegment theirs = expected[side].asSlice(next[side], bytes);
      (writes ? theirs : mine).copyFrom(writes ? mine : theirs);
      next[0] += bytes + random.nextInt(2);
      next[side] += bytes + random.nextInt(3);
    }

    Transfer transfer =
        writes
            ? initiator.write(BlockList.of(here), BlockList.of(there))
            : initiator.read(BlockList.of(here), BlockList.of(there));
    transfer.post().await();

    assertThat(transfer.backend()).isEqualTo(backend);
    assertSame(near, expected[0]);
    assertSame(far, expected[1]);
    assertSame(other, expected[2]);
  }

  @Test
  void eachNotificationFollowsItsDataThoughTheInitiatorNeverWaitsFirst() {
    Transfer transfer = initiator.write(whole(local), whole(remote));
    for (int round = 0; round < 5; round++) {
      fill(near, 10 + round);
      transfer.post(("round " + round).getBytes(UTF_8));

      Notification notification = target.takeNotification();
      assertSame(far, near);
      assertThat(notification.sender()).isEqualTo("initiator");
      assertThat(notification.text()).isEqualTo("round " + round);
      transfer.toFuture().join();
    }
  }

  @Test
  void threadsShareAnAgent() {
    BlockList here = local.blocks(4096);
    BlockList there = remote.blocks(4096);
    List<CompletableFuture<Void>> threads = new ArrayList<>();
    for (int thread = 0; thread < 3; thread++) {
      int first = thread;
      Runnable work =
          () -> {
            List<Transfer> posted = new ArrayList<>();
            for (int index = first; index < here.size(); index += 3) {
              posted.add(initiator.write(here.select(index), there.select(index)).post());
            }
            posted.forEach(Transfer::await);
          };
      threads.add(CompletableFuture.runAsync(work, task -> new Thread(task).start()));
    }
    threads.forEach(CompletableFuture::join);
    assertSame(far, near);
  }

  @Test
  void aDeregisteredRegionIsOutOfReachOfOldTransfersAndOldMetadata() {
    byte[] stale = target.metadata();
    Transfer transfer = initiator.write(whole(local), whole(remote));
    transfer.post().await();
    exposed.close();
    target.register("far", far); // The same name and memory, but another region.
    MemorySegment before = copyOf(fill(far, 5));

    assertFails(Reason.STALE, () -> transfer.post(new byte[1]));
    Agent late = open("late", settings);
    Region source = late.register("source", near);
    assertFails(
        Reason.STALE, () -> late.write(whole(source), whole(late.connect(stale).region("far"))));
    assertSame(far, before);
    assertThat(target.pollNotification(Duration.ZERO)).isEmpty();

    initiator
        .write(whole(local), whole(initiator.connect(target.metadata()).region("far")))
        .post()
        .await();
    assertSame(far, near);
  }

  @Test
  void deregisteringWaitsForWritesInFlight() {
    Transfer transfer =
        initiator.write(
            local.blocks(MIB).select(new int[40]), remote.blocks(MIB).select(new int[40]));
    CompletableFuture<Void> started = new CompletableFuture<>();
    Runnable hammer =
        () -> {
          while (true) {
            transfer.post();
            started.complete(null);
            transfer.await();
          }
        };
    CompletableFuture<Void> hammering =
        CompletableFuture.runAsync(() -> assertFails(Reason.STALE, hammer));
    started.join();

    exposed.close();
    MemorySegment before = copyOf(fill(far, 6));
    hammering.join();
    assertSame(far, before);
  }

  @Test
  void metadataThatOverstatesARegionGivesNoAccess() {
    Metadata real = Metadata.decode(target.metadata());
    Listing listing = real.regions().getFirst();
    Listing longer =
        new Listing(listing.id(), "far", listing.bytes() + 64, listing.medium(), false);
    peer.close();
    Region forged =
        initiator
            .connect(
                new Metadata(
                        real.name(),
                        real.id(),
                        real.network(),
                        true,
                        real.port(),
                        List.of(),
                        1,
                        List.of(longer))
                    .encode())
            .region("far");

    assertFails(
        Reason.STALE,
        () ->
            initiator.write(
                BlockList.of(local.block(0, 64)), BlockList.of(forged.block(listing.bytes(), 64))));
  }

  @Test
  void cancellingStopsTheDataAndTheNotificationAndSparesThePeer() throws InterruptedException {
    int[] terabyte = new int[MIB / 3];
    Transfer transfer =
        initiator.write(whole(local).select(terabyte), whole(remote).select(terabyte));
    CompletableFuture<Void> posting = CompletableFuture.runAsync(() -> transfer.post(new byte[1]));
    while (far.mismatch(near) >= 0) {
      Thread.sleep(1);
    }
    assertThatThrownBy(transfer::post).hasMessageContaining("under way");
    assertThat(transfer.await(Duration.ofMillis(1))).isFalse();

    assertThat(transfer.cancel()).isTrue();
    assertThatThrownBy(transfer::await).isInstanceOf(CancellationException.class);
    posting.join();
    MemorySegment before = copyOf(fill(far, 7));
    peer.send("alone".getBytes(UTF_8)).await();

    assertThat(target.takeNotification().text()).isEqualTo("alone");
    assertThat(target.pollNotification(Duration.ZERO)).isEmpty();
    assertSame(far, before);
  }

  @Test
  void aClosedPeerIsAnErrorAndItsOldMetadataReachesNobody() {
    byte[] stale = target.metadata();
    Transfer transfer = initiator.read(whole(local), whole(remote));
    transfer.post().await();
    target.close();

    assertThatThrownBy(() -> transfer.post().await()).isInstanceOf(TransferException.class);
    assertFails(Reason.PEER_LOST, () -> peer.send(new byte[0]).await());
    assertFails(Reason.PEER_LOST, () -> initiator.connect(stale));
  }
}
