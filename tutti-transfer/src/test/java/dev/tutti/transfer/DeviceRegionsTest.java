package dev.tutti.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.cuda.Doubles;
import dev.tutti.cuda.Doubles.Count;
import dev.tutti.cuda.Doubles.Fault;
import dev.tutti.cuda.Gpu;
import dev.tutti.device.Allocation;
import dev.tutti.device.Lease;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Device spans as regions, on a double of the driver whose addresses fault when the CPU uses them.
 */
@Tag("long")
@Timeout(120)
class DeviceRegionsTest extends Fixture {
  private static final int BYTES = 7 * MIB;

  enum Kind {
    SHARED,
    NATIVE,
    DEVICE
  }

  /** A region, and the memory behind it. */
  private record Side(Region region, Span span) {
    MemorySegment contents() {
      if (span.device() == null) {
        return copyOf(span.segment());
      }
      Span copy = Span.of(new byte[(int) span.count()]);
      Gpu.at(span.device().deviceIndex()).copy(span, copy);
      return copy.segment();
    }
  }

  private int names;
  private boolean doubled;

  @BeforeEach
  void buildTheDoubles() {
    Doubles.environment();
    doubled = true;
  }

  @Override
  @AfterEach
  void closeAll() throws Exception {
    if (doubled) {
      Doubles.inflict(Fault.BUSY);
      super.closeAll();
      awaitNoAllocation();
      assertThat(Stream.of(Count.VIOLATIONS, Count.PINS, Count.STREAMS, Count.EVENTS))
          .allSatisfy(count -> assertThat(Doubles.count(count)).isZero());
    }
  }

  private static void awaitNoAllocation() throws InterruptedException {
    while (Doubles.count(Count.ALLOCATIONS) > 0) {
      Thread.sleep(1);
    }
  }

  @SuppressWarnings("MustBeClosedChecker") // The fixture closes it.
  private Side side(Agent agent, Kind kind, int gpu) {
    Span span;
    if (kind == Kind.DEVICE) {
      span = Gpu.at(gpu).allocate(DataType.INT8, BYTES, own(Arena.ofShared()));
      Span bytes = Span.of(new byte[BYTES]);
      fill(bytes.segment(), names);
      Gpu.at(gpu).copy(bytes, span);
    } else {
      Arena arena = kind == Kind.SHARED ? own(agent.newArena()) : Arena.ofAuto();
      span = Span.of(fill(arena.allocate(BYTES), names), DataType.INT8);
    }
    return new Side(own(agent.register("region " + names++, span)), span);
  }

  private static Region seenBy(Agent agent, Agent owner, Side side) {
    return agent.equals(owner)
        ? side.region
        : agent.connect(owner.metadata()).region(side.region.name());
  }

  /** Moves scattered blocks of many sizes, from two regions, and returns the back end's name. */
  private static String checkScattered(
      Agent agent, List<Side> near, Agent owner, Side far, boolean writes) {
    Region remote = seenBy(agent, owner, far);
    List<MemorySegment> mine = near.stream().map(Side::contents).toList();
    MemorySegment theirs = far.contents();
    List<Block> here = new ArrayList<>();
    List<Block> there = new ArrayList<>();
    Random random = new Random(4);
    long at = 1;
    for (int index = 0; index < 1000; index++) {
      int which = index % 100 == 7 ? 1 : 0;
      long bytes = index == 50 ? 5 * MIB + 11 : index % 100 == 9 ? 90_000 : random.nextInt(300);
      here.add(near.get(which).region.block(at, bytes));
      there.add(remote.block(at + 2, bytes));
      MemorySegment one = mine.get(which).asSlice(at, bytes);
      MemorySegment other = theirs.asSlice(at + 2, bytes);
      (writes ? other : one).copyFrom(writes ? one : other);
      at += bytes + random.nextInt(2);
    }
    Transfer transfer =
        writes
            ? agent.write(BlockList.of(here), BlockList.of(there))
            : agent.read(BlockList.of(here), BlockList.of(there));
    if (agent.equals(owner)) {
      transfer.post().await();
    } else {
      transfer.post("landed".getBytes(UTF_8));
      assertThat(owner.takeNotification().text()).isEqualTo("landed");
    }
    assertSame(far.contents(), theirs);
    assertSame(near.get(0).contents(), mine.get(0));
    assertSame(near.get(1).contents(), mine.get(1));
    transfer.await();
    return transfer.backend();
  }

  @ParameterizedTest
  @CsvSource({
    "shm, DEVICE, SHARED, shm, shm",
    "shm, DEVICE, NATIVE, shm, shm",
    "shm, NATIVE, DEVICE, shm, tcp",
    "shm, DEVICE, DEVICE, shm, tcp",
    "tcp, DEVICE, NATIVE, tcp, tcp",
    "tcp, NATIVE, DEVICE, tcp, tcp",
    "tcp, DEVICE, DEVICE, tcp, tcp",
    "ofi, DEVICE, NATIVE, ofi, ofi",
    "ofi, DEVICE, DEVICE, tcp, tcp",
    "ucx, DEVICE, NATIVE, ucx, ucx",
    "ucx, NATIVE, DEVICE, tcp, tcp"
  })
  void blocksLandWhereTheyBelongBeforeTheirNotification(
      String backend, Kind nearKind, Kind farKind, String writer, String reader) {
    requireLibrary(backend);
    String[] settings = {"TUTTI_TRANSPORTS", backend, "FI_PROVIDER", "tcp", "UCX_TLS", "tcp"};
    Agent initiator = open("initiator", settings);
    Agent target = open("target", settings);
    List<Side> near = List.of(side(initiator, nearKind, 0), side(initiator, Kind.NATIVE, 0));

    assertThat(checkScattered(initiator, near, target, side(target, farKind, 1), true))
        .isEqualTo(writer);
    assertThat(checkScattered(initiator, near, target, side(target, farKind, 1), false))
        .isEqualTo(reader);
  }

  @ParameterizedTest
  @CsvSource({"DEVICE, NATIVE", "NATIVE, DEVICE", "DEVICE, DEVICE"})
  void anAgentCopiesBetweenItsDevicesAndItsHost(Kind nearKind, Kind farKind) {
    Agent agent = open("alone");
    List<Side> near = List.of(side(agent, nearKind, 0), side(agent, nearKind, 2));
    for (boolean writes : new boolean[] {true, false}) {
      assertThat(checkScattered(agent, near, agent, side(agent, farKind, 1), writes))
          .isEqualTo("local");
    }
  }

  @Test
  void aDeviceIsSavedToAFileAndRestored(@TempDir Path directory) throws IOException {
    Agent agent = open("alone");
    Side saved = side(agent, Kind.DEVICE, 0);
    Side restored = side(agent, Kind.DEVICE, 1);
    Path path = directory.resolve("checkpoint");
    Region file = agent.register(path, BYTES);
    agent.write(whole(saved.region), whole(file)).post().await();
    Transfer restore = agent.read(whole(restored.region), whole(file));
    restore.post().await();

    assertSame(MemorySegment.ofArray(Files.readAllBytes(path)), saved.contents());
    assertSame(restored.contents(), saved.contents());
    Files.write(path, new byte[3 * MIB]);
    assertFails(Reason.FAILED, () -> restore.post().await());
  }

  @Test
  void aLongReadReusesTheTargetsBuffersOnlyOnceTheyAreSent() {
    Agent initiator = open("initiator", "TUTTI_TLS", "on");
    Agent target = open("target", "TUTTI_TLS", "on");
    Side far = side(target, Kind.DEVICE, 0);
    int size = 600_000;
    int[] picks = new Random(1).ints(150, 0, BYTES / size).toArray();
    MemorySegment near = Arena.ofAuto().allocate((long) picks.length * size);
    BlockList theirs = seenBy(initiator, target, far).blocks(size).select(picks);
    initiator.read(initiator.register("near", near).blocks(size), theirs).post().await();

    MemorySegment source = far.contents();
    for (int index = 0; index < picks.length; index++) {
      assertSame(
          near.asSlice((long) index * size, size),
          source.asSlice((long) picks[index] * size, size));
    }
  }

  @Test
  void aTransferFollowsWhatIsQueuedOnItsStreamAndCanBeCancelledMeanwhile() {
    Agent initiator = open("initiator");
    Agent target = open("target");
    Side near = side(initiator, Kind.DEVICE, 0);
    Side far = side(target, Kind.DEVICE, 1);
    BlockList theirs = whole(seenBy(initiator, target, far));
    Doubles.inflict(Fault.BUSY, 0, 1);
    Allocation home = (Allocation) near.span.device();
    home.device().zero(near.span.segment().address(), BYTES, home.stream());

    Transfer first = initiator.write(whole(near.region), theirs).post(new byte[] {1});
    Transfer second = initiator.write(whole(near.region), theirs).post(new byte[] {2});
    assertThat(second.cancel()).isTrue();
    assertThatThrownBy(second::await).isInstanceOf(CancellationException.class);
    assertThat(first.await(Duration.ofMillis(50))).isFalse();
    Doubles.inflict(Fault.BUSY, 1); // The target's kernels hold nothing up.
    first.await();

    Doubles.inflict(Fault.BUSY);
    assertSame(far.contents(), MemorySegment.ofArray(new byte[BYTES]));
    assertThat(target.takeNotification().bytes()).containsExactly(1);
    assertThat(target.pollNotification(Duration.ZERO)).isEmpty();
  }

  @Test
  void aStreamThatNeverEndsIsATimeout() {
    Agent agent = open("alone", "TUTTI_TIMEOUT", "2s");
    Side device = side(agent, Kind.DEVICE, 0);
    Transfer transfer =
        agent.write(whole(device.region), whole(side(agent, Kind.NATIVE, 0).region));
    Doubles.inflict(Fault.BUSY, 0);

    assertThatThrownBy(() -> transfer.post().await())
        .isInstanceOf(TuttiTimeoutException.class)
        .hasMessageContaining("stream");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPeerThatLeavesEndsAStagedTransfer(boolean writes) {
    Agent initiator = open("initiator", "TUTTI_TRANSPORTS", "tcp");
    Agent target = open("target", "TUTTI_TIMEOUT", "2s");
    int[] endless = new int[20_000];
    BlockList mine = whole(side(initiator, Kind.DEVICE, 0).region).select(endless);
    BlockList theirs = whole(seenBy(initiator, target, side(target, Kind.DEVICE, 1)));
    theirs = theirs.select(endless);
    Transfer transfer = writes ? initiator.write(mine, theirs) : initiator.read(mine, theirs);
    transfer.post();
    target.close();

    assertFails(Reason.PEER_LOST, transfer::await);
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // When it closes is the point.
  void memoryLastsUntilItsArenaAndItsRegionAreBothClosed() throws InterruptedException {
    Agent initiator = open("initiator");
    Agent target = open("target");
    Arena arena = Arena.ofConfined();
    Span span = Gpu.at(0).allocate(DataType.INT8, BYTES, arena);
    Side far = new Side(target.register("far", span), span);
    assertThatThrownBy(() -> target.register("empty", span.slice(0, 0)))
        .hasMessageContaining("not empty");
    arena.close();
    assertThatThrownBy(() -> target.register("late", span)).hasMessageContaining("arena is open");

    Side near = side(initiator, Kind.NATIVE, 0);
    Transfer transfer = initiator.read(whole(near.region), whole(seenBy(initiator, target, far)));
    transfer.post().await();
    assertSame(near.contents(), MemorySegment.ofArray(new byte[BYTES]));
    assertThat(Doubles.count(Count.ALLOCATIONS)).isOne();

    far.region.close();
    awaitNoAllocation();
    assertFails(Reason.STALE, transfer::post);
  }

  /** UCX finds out by itself what an address is, so the host's can stand in for a device's. */
  @Test
  void aFabricThatTakesDeviceMemoryGetsTheAddressesAndIsPreferred() {
    requireLibrary("ucx");
    String[] settings = {
      "TUTTI_TRANSPORTS", "shm,tcp,ucx", "UCX_TLS", "tcp", "TUTTI_DEVICE_MEMORY", "on"
    };
    Agent initiator = open("initiator", settings);
    Agent target = open("target", settings);
    MemorySegment near = fill(own(initiator.newArena()).allocate(MIB), 1);
    MemorySegment far = own(target.newArena()).allocate(MIB);
    Region local = own(initiator.register("near", disguised(near)));
    own(target.register("far", disguised(far)));
    long copies = copies();

    Transfer transfer =
        initiator.write(whole(local), whole(initiator.connect(target.metadata()).region("far")));
    transfer.post().await();

    assertThat(transfer.backend()).isEqualTo("ucx");
    assertSame(far, near);
    assertThat(copies()).isEqualTo(copies);
  }

  private static long copies() {
    return Doubles.count(Count.BACKGROUND_COPIES) + Doubles.count(Count.BLOCKING_COPIES);
  }

  private static Span disguised(MemorySegment host) {
    Allocation real = (Allocation) Gpu.at(0).wrap(0, DataType.INT8, 0).device();
    Allocation home = new Allocation(real.device(), real.stream(), new Lease(() -> {}));
    return Span.of(home, host.address(), DataType.INT8, host.byteSize());
  }
}
