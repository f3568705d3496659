package dev.tutti.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.net.Wire;
import dev.tutti.os.Linux;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The target's end of a connection: another agent, and the regions that it has leased here. */
final class Guest implements Connection.Party {
  /** A lost guest's last writes may still be in a fabric, so its leases last this much longer. */
  private static final long GRACE_NANOS = 1_000_000_000;

  private final Node node;
  private final Connection connection;
  private final Map<Long, LocalRegion> leases = new HashMap<>();
  private final MemorySegment scratch = Arena.ofAuto().allocate(Linux.SCRATCH_BYTES, Long.BYTES);
  private String name = "";
  private long pullablePid;
  private @Nullable Fabric fabric;
  private @Nullable Relay relay;
  private boolean ended;
  private long endNanos;

  Guest(Node node, Wire wire) throws IOException {
    this.node = node;
    connection = new Connection(node.service, wire, this);
  }

  @Override
  public @Nullable ByteBuffer destination(Frame frame) throws IOException {
    return frame.kind() == Frame.Kind.WRITE ? inlet(frame) : null;
  }

  @Override
  public void onFrame(Frame frame, byte[] message) throws IOException {
    switch (frame.kind()) {
      case HELLO -> greet(Introduction.read(Codec.reader(message)));
      case LEASE -> lease(frame.region(), new String(message, UTF_8));
      case WRITE -> land(frame);
      case PULL -> pull(frame);
      case READ -> read(frame);
      case NOTIFY -> deliver(new Notification(name, message));
      case RELEASE -> release(frame.region());
      case WAKE -> wakeFabric(Fabric.WAKE_NANOS);
      case BYE -> releaseAll();
      default -> throw new ProtocolException("it sent " + frame.kind());
    }
  }

  private void greet(Introduction guest) {
    name = guest.name();
    pullablePid = guest.canBePulledBy(node.introduction) ? guest.pid() : 0;
    answer(
        Frame.Kind.DONE,
        Codec.encode(
            out -> {
              out.write(node.introduction.encode());
              out.writeBoolean(pullablePid != 0);
            }));
  }

  private void lease(long id, String library) {
    LocalRegion region = node.registry.offered(id).orElse(null);
    if (region == null) {
      answer(Frame.Kind.STALE, new byte[0]);
      return;
    }
    Fabric wanted = node.fabrics.get(library);
    if (wanted != null && region.listing.medium() == Listing.Medium.STAGED_SPAN) {
      refuse("%s takes %s only with TUTTI_DEVICE_MEMORY=on".formatted(library, region));
      return;
    }
    try {
      byte[] key = wanted == null ? new byte[0] : region.registration(wanted).key();
      fabric = wanted == null ? fabric : wanted;
      if (region.lessees.add(this)) {
        leases.put(id, region);
        region.users++;
      }
      LocalRegion.Backing backing = region.backing;
      answer(
          Frame.Kind.DONE,
          new Grant(region.listing, backing.address(), backing.heapOffset(), wanted != null, key)
              .encode());
    } catch (IOException e) {
      refuse("%s cannot register %s: %s".formatted(library, region, e.getMessage()));
    }
  }

  /** The initiator has checked all this, so a breach ends the connection. */
  private LocalRegion leased(Frame frame) throws ProtocolException {
    LocalRegion region = leases.get(frame.region());
    if (region == null
        || !region.holds(frame.offset(), frame.bytes())
        || region.listing.medium() == Listing.Medium.DEVICE
        || (region.backing.span() != null && frame.bytes() > StreamRoute.MAX_PIECE_BYTES)
        || (frame.kind() != Frame.Kind.READ && region.listing.readOnly())) {
      throw new ProtocolException("it went beyond its leases");
    }
    return region;
  }

  private Relay relay() {
    if (relay == null) {
      relay = new Relay(node.devices);
    }
    return relay;
  }

  /** Returns where the data of a write or a pull goes first. */
  private ByteBuffer inlet(Frame frame) throws ProtocolException {
    LocalRegion region = leased(frame);
    return region.backing.span() == null
        ? region.buffer(frame.offset(), frame.bytes())
        : relay().inlet(frame);
  }

  /** Answers once the data is in the region, so that no notification can overtake it. */
  private void land(Frame frame) throws ProtocolException {
    LocalRegion region = leased(frame);
    try {
      if (region.backing.span() != null) {
        relay().upload(region, frame);
      }
      answer(Frame.Kind.DONE, new byte[0]);
    } catch (IllegalStateException e) {
      refuse("its device reports: " + e.getMessage());
    }
  }

  private void read(Frame frame) throws ProtocolException {
    LocalRegion region = leased(frame);
    try {
      connection.send(
          Frame.of(Frame.Kind.DATA),
          region.backing.span() == null
              ? region.buffer(frame.offset(), frame.bytes())
              : relay().download(region, frame));
    } catch (IllegalStateException e) {
      refuse("its device reports: " + e.getMessage());
    }
  }

  private void pull(Frame frame) throws ProtocolException {
    MemorySegment block = MemorySegment.ofBuffer(inlet(frame));
    if (pullablePid != 0
        && Linux.readProcess(pullablePid, frame.address(), block, 0, frame.bytes(), scratch)) {
      land(frame);
    } else {
      refuse("process_vm_readv failed");
    }
  }

  private void deliver(Notification notification) {
    if (node.inbox.offer(notification)) {
      node.monitor.changed();
      answer(Frame.Kind.DONE, new byte[0]);
    } else {
      refuse("it has too many notifications that it has not taken");
    }
  }

  private void refuse(String why) {
    answer(Frame.Kind.REFUSED, why.getBytes(UTF_8));
  }

  private void answer(Frame.Kind kind, byte[] payload) {
    connection.send(Frame.of(kind), ByteBuffer.wrap(payload));
  }

  void revoke(LocalRegion region) {
    connection.send(Frame.about(Frame.Kind.REVOKE, region.listing.id()), null);
    connection.flush();
  }

  private void release(long id) {
    LocalRegion region = leases.remove(id);
    if (region != null) {
      region.lessees.remove(this);
      region.release();
    }
  }

  private void releaseAll() {
    List.copyOf(leases.keySet()).forEach(this::release);
  }

  private void wakeFabric(long nanos) {
    if (fabric != null) {
      fabric.stayAwake(nanos);
    }
  }

  @Override
  public void onEnd(String reason) {
    connection.close();
    ended = true;
    endNanos = System.nanoTime();
    if (fabric == null || leases.isEmpty()) {
      releaseAll();
    } else {
      wakeFabric(GRACE_NANOS);
    }
  }

  @Override
  public boolean tick(long nowNanos) {
    if (ended && nowNanos - endNanos > GRACE_NANOS) {
      releaseAll();
      return false;
    }
    return true;
  }

  @Override
  public String toString() {
    return "agent '" + name + "'";
  }
}
