package dev.tutti.transfer;

import static java.util.Objects.requireNonNull;

import dev.tutti.device.Device;
import dev.tutti.device.Lease;
import dev.tutti.device.Pipeline;
import dev.tutti.device.Workspace;
import dev.tutti.fabric.Residence;
import dev.tutti.transfer.TransferException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An agent's copies to, from and within devices. They have streams of their own, and so never wait
 * for the caller's kernels. This has its own lock, under which the agent's is never taken.
 */
final class Devices {
  /** The most that is copied or staged at a time. */
  static final long SLICE_BYTES = Pipeline.SLICE_BYTES;

  private final Node node;
  private final Map<Integer, Workspace> workspaces = new HashMap<>();

  /** Guarded by the agent's lock, as the regions are. */
  private final Deque<LocalRegion> spareSlots = new ArrayDeque<>();

  private boolean closed;

  Devices(Node node) {
    this.node = node;
  }

  /** Returns a slice of pinned memory, as a region that no peer knows of. */
  LocalRegion takeSlot(Device device) {
    synchronized (node.monitor) {
      for (Iterator<LocalRegion> spares = spareSlots.iterator(); spares.hasNext(); ) {
        LocalRegion slot = spares.next();
        if (slot.orphans == 0) {
          spares.remove();
          return slot;
        }
      }
    }
    MemorySegment memory = pinned(device);
    return new LocalRegion(
        node,
        new Listing(-1, "staging", memory.byteSize(), Listing.Medium.NATIVE, false),
        new LocalRegion.Backing(
            memory, memory.address(), Residence.HOST, -1, null, null, () -> {}));
  }

  private synchronized MemorySegment pinned(Device device) {
    return workspace(device).takePinned(SLICE_BYTES);
  }

  void giveSlot(LocalRegion slot) {
    synchronized (node.monitor) {
      spareSlots.push(slot);
    }
  }

  /** Copies between lists that are mapped in this process, and waits for the devices only once. */
  synchronized void copy(BlockList from, BlockList to) {
    Workspace queued = null;
    try {
      for (int index = 0; index < from.size(); index++) {
        MemorySegment source = memory(from, index);
        MemorySegment target = memory(to, index);
        Device device = deviceOf(from.region(index), to.region(index));
        if (device == null) {
          target.copyFrom(source);
          continue;
        }
        Workspace next = workspace(device);
        if (queued != null && !queued.equals(next)) {
          await(queued);
        }
        queued = next;
        device.copy(source.address(), target.address(), source.byteSize(), next.downloads);
      }
    } finally {
      if (queued != null) {
        await(queued);
      }
    }
  }

  /** Copies a block between a device region and host memory, in either direction. */
  synchronized void copy(LocalRegion region, MemorySegment from, MemorySegment to) {
    Workspace workspace = workspace(requireNonNull(region.backing.span()).device());
    workspace.device.copy(from.address(), to.address(), from.byteSize(), workspace.downloads);
    await(workspace);
  }

  private static void await(Workspace workspace) {
    workspace.device.synchronize(workspace.downloads);
  }

  private static MemorySegment memory(BlockList blocks, int index) {
    return blocks.region(index).memory().asSlice(blocks.offset(index), blocks.bytes(index));
  }

  private static @Nullable Device deviceOf(Region first, Region second) {
    Device device = deviceOf(first);
    return device == null ? deviceOf(second) : device;
  }

  private static @Nullable Device deviceOf(Region region) {
    return region instanceof LocalRegion own && own.backing.span() != null
        ? own.backing.span().device()
        : null;
  }

  @SuppressWarnings("MustBeClosedChecker") // The workspace takes the arena over.
  private Workspace workspace(Device device) {
    if (closed) {
      throw new IllegalStateException(node + " is closed");
    }
    return workspaces.computeIfAbsent(device.index(), _ -> new Workspace(device, Arena.ofShared()));
  }

  TransferException failure(IllegalStateException cause) {
    return node.failure(Reason.FAILED, "the device reports: " + cause.getMessage());
  }

  /**
   * Freeing can wait for all that a device has queued, so it is kept from under the agent's lock.
   */
  static void release(Lease lease) {
    if (lease.isOpen()) {
      lease.release();
    } else {
      inBackground(lease::release);
    }
  }

  /**
   * Waits for the copy under way, refuses more, and starts freeing everything. No library may still
   * have a slot registered.
   */
  synchronized CompletableFuture<Void> close() {
    closed = true;
    List<Workspace> all = List.copyOf(workspaces.values());
    workspaces.clear();
    return all.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : CompletableFuture.runAsync(() -> all.forEach(Workspace::close), Devices::inBackground);
  }

  private static void inBackground(Runnable freeing) {
    Thread.ofPlatform().daemon().name("tutti-device-free").start(freeing);
  }
}
