package dev.tutti.transfer;

import dev.tutti.Span;
import dev.tutti.device.Allocation;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.fabric.Residence;
import dev.tutti.memory.SharedChunk;
import dev.tutti.memory.SharedHeap;
import dev.tutti.os.Confinement;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An agent's own regions and arenas. */
final class Registry {
  private final Node node;
  private final SharedHeap heap;
  private final Map<Long, LocalRegion> byId = new LinkedHashMap<>();
  private final Map<String, LocalRegion> byName = new HashMap<>();
  private long nextId;

  Registry(Node node, SharedHeap heap) {
    this.node = node;
    this.heap = heap;
  }

  Arena newArena() {
    synchronized (node.monitor) {
      node.requireOpen();
      return new AgentArena(heap.newArena(), this);
    }
  }

  Region add(String name, MemorySegment memory) {
    if (!memory.isNative() || Confinement.isConfined(memory) || memory.byteSize() == 0) {
      throw new IllegalArgumentException(
          "region '%s' needs native memory that is not confined or empty; allocate it from newArena() or Arena.ofShared()"
              .formatted(name));
    }
    synchronized (node.monitor) {
      requireFree(name);
      Scopes.retain(memory);
      SharedChunk chunk = heap.pin(memory);
      Runnable release =
          () -> {
            if (chunk != null) {
              chunk.unpin();
            }
            Scopes.release(memory.scope());
          };
      long heapOffset = chunk == null ? -1 : chunk.offsetOf(memory.address());
      return add(
          new Listing(
              nextId,
              name,
              memory.byteSize(),
              chunk == null ? Listing.Medium.NATIVE : Listing.Medium.SHARED,
              memory.isReadOnly()),
          new LocalRegion.Backing(
              memory, memory.address(), Residence.HOST, heapOffset, null, null, release));
    }
  }

  Region add(String name, Span span) {
    MemorySegment memory = span.segment();
    if (!(span.device() instanceof Allocation onDevice)) {
      return add(name, memory);
    }
    if (span.count() == 0 || !onDevice.lease().isOpen()) {
      throw new IllegalArgumentException(
          "region '%s' needs a span that is not empty, and whose arena is open".formatted(name));
    }
    Listing.Medium medium =
        node.settings.fabricUse() == FabricLibrary.Use.DEVICE_TRANSFERS
            ? Listing.Medium.DIRECT_SPAN
            : Listing.Medium.STAGED_SPAN;
    Residence residence = new Residence(Residence.Kind.CUDA, onDevice.deviceIndex(), -1, 0);
    synchronized (node.monitor) {
      requireFree(name);
      onDevice.lease().hold();
      return add(
          new Listing(nextId, name, memory.byteSize(), medium, false),
          new LocalRegion.Backing(
              memory,
              memory.address(),
              residence,
              -1,
              null,
              onDevice,
              () -> Devices.release(onDevice.lease())));
    }
  }

  Region add(String name, DeviceMemory memory) {
    synchronized (node.monitor) {
      requireFree(name);
      return add(
          new Listing(nextId, name, memory.bytes, Listing.Medium.DEVICE, false),
          new LocalRegion.Backing(
              MemorySegment.NULL, memory.address, memory.residence, -1, null, null, () -> {}));
    }
  }

  Region addForReading(Path path) {
    try {
      return add(path, Files.size(path), true, FileChannel.open(path));
    } catch (IOException e) {
      throw node.failure(Reason.FAILED, "cannot read " + path + ": " + e);
    }
  }

  Region addForWriting(Path path, long bytes) {
    if (bytes <= 0) {
      throw new IllegalArgumentException(path + " needs a size above zero, not " + bytes);
    }
    try {
      try (FileChannel file =
          FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        if (file.size() < bytes) {
          file.write(ByteBuffer.allocate(1), bytes - 1);
        }
      }
      return add(
          path,
          bytes,
          false,
          FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE));
    } catch (IOException e) {
      throw node.failure(Reason.FAILED, "cannot write " + path + ": " + e);
    }
  }

  private Region add(Path path, long bytes, boolean readOnly, FileChannel file) throws IOException {
    synchronized (node.monitor) {
      if (node.isClosed()) {
        file.close();
      }
      node.requireOpen();
      return add(
          new Listing(nextId, path.toString(), bytes, Listing.Medium.FILE, readOnly),
          new LocalRegion.Backing(MemorySegment.NULL, 0, Residence.HOST, -1, file, null, () -> {}));
    }
  }

  private Region add(Listing listing, LocalRegion.Backing backing) {
    LocalRegion region = new LocalRegion(node, listing, backing);
    byId.put(nextId++, region);
    if (isOffered(region)) {
      byName.put(region.name(), region);
    }
    return region;
  }

  private void requireFree(String name) {
    node.requireOpen();
    LocalRegion holder = byName.get(name);
    if (holder != null && !holder.stale) {
      throw new IllegalArgumentException(node + " has a " + holder + " already");
    }
  }

  void remove(LocalRegion region) {
    byId.remove(region.listing.id());
    byName.remove(region.name(), region);
  }

  /** Returns a region that peers may lease. */
  Optional<LocalRegion> offered(long id) {
    return Optional.ofNullable(byId.get(id)).filter(Registry::isOffered);
  }

  private static boolean isOffered(LocalRegion region) {
    return !region.stale && region.listing.medium() != Listing.Medium.FILE;
  }

  long nextId() {
    return nextId;
  }

  List<Listing> listings() {
    return all().stream().filter(Registry::isOffered).map(region -> region.listing).toList();
  }

  List<LocalRegion> all() {
    return List.copyOf(byId.values());
  }

  void closeRegionsIn(MemorySegment.Scope scope) {
    synchronized (node.monitor) {
      List<LocalRegion> inside =
          all().stream().filter(region -> region.memory().scope().equals(scope)).toList();
      inside.forEach(LocalRegion::retire);
      inside.forEach(LocalRegion::close);
    }
  }

  /** Gives all memory back, once the fabrics are closed. */
  void close() {
    all().forEach(LocalRegion::releaseBacking);
    heap.release();
  }
}
