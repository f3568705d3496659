package dev.tutti.transfer;

import dev.tutti.device.Allocation;
import dev.tutti.fabric.FabricEndpoint.Registration;
import dev.tutti.fabric.Residence;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A region of this agent's. It keeps its memory and registrations while anything may touch them.
 */
final class LocalRegion extends Region {
  /**
   * What lies behind a region.
   *
   * @param memory of a span it gives only the address; empty for a file or a bare device address
   * @param heapOffset where it lies in the shared heap, or -1
   * @param span where it lies, if it is a device span
   * @param release gives it back to its owner
   */
  record Backing(
      MemorySegment memory,
      long address,
      Residence residence,
      long heapOffset,
      @Nullable FileChannel file,
      @Nullable Allocation span,
      Runnable release) {}

  final Backing backing;
  final Set<Guest> lessees = new LinkedHashSet<>();

  /** Operations with lost peers that a library has not given up. Closing does not wait for them. */
  int orphans;

  private final Map<Fabric, Registration> registrations = new HashMap<>();
  private boolean released;

  LocalRegion(Node node, Listing listing, Backing backing) {
    super(node, listing);
    this.backing = backing;
  }

  /** Returns where the device spans among some of this agent's regions lie. */
  static List<Allocation> spansOf(List<LocalRegion> regions) {
    List<Allocation> spans = new ArrayList<>();
    for (LocalRegion region : regions) {
      if (region.backing.span() != null) {
        spans.add(region.backing.span());
      }
    }
    return spans;
  }

  @Override
  MemorySegment memory() {
    return backing.memory();
  }

  ByteBuffer buffer(long offset, long bytes) {
    return memory().asSlice(offset, bytes).asByteBuffer();
  }

  /** Registers on first use, as that pins pages which other back ends need not pin. */
  Registration registration(Fabric fabric) throws IOException {
    Registration registration = registrations.get(fabric);
    if (registration == null) {
      registration =
          fabric.endpoint.register(backing.address(), byteSize(), backing.residence(), true);
      registrations.put(fabric, registration);
    }
    return registration;
  }

  /** Refuses new users, and asks the peers for their leases back. */
  void retire() {
    if (!stale) {
      stale = true;
      lessees.forEach(guest -> guest.revoke(this));
      letGoIfUnused();
    }
  }

  @Override
  public void close() {
    synchronized (node.monitor) {
      retire();
      if (!node.monitor.await(() -> users == 0 || released, node.settings.timeoutNanos())) {
        throw node.timeout(
            "%s was still in use by %s, and stays allocated until that ends"
                .formatted(this, lessees.isEmpty() ? "a transfer" : lessees));
      }
    }
    closeFile();
  }

  /** Forcing is slow, so it is done without the lock. */
  void closeFile() {
    try (FileChannel file = backing.file()) {
      if (file != null && file.isOpen() && !listing.readOnly()) {
        file.force(true);
      }
    } catch (IOException e) {
      throw node.failure(Reason.FAILED, "cannot save " + this + ": " + e);
    }
  }

  @Override
  void letGo() {
    if (orphans == 0) {
      registrations.values().forEach(Registration::close);
      releaseBacking();
    }
  }

  /** Gives the memory back, once no library has it registered. */
  void releaseBacking() {
    registrations.clear();
    if (!released) {
      released = true;
      node.registry.remove(this);
      backing.release().run();
    }
  }

  @Override
  public String toString() {
    return (backing.file() == null ? "region '%s'" : "file '%s'").formatted(name());
  }
}
