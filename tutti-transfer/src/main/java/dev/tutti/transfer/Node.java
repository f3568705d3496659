package dev.tutti.transfer;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.TuttiTimeoutException;
import dev.tutti.memory.SharedHeap;
import dev.tutti.net.Listener;
import dev.tutti.net.Secret;
import dev.tutti.net.Transport;
import dev.tutti.net.Wire;
import dev.tutti.os.Host;
import dev.tutti.os.Pacing;
import dev.tutti.os.Place;
import dev.tutti.transfer.TransferException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The parts of one agent, and their start and end. */
final class Node {
  private static final long MAX_CLOSE_NANOS = 10_000_000_000L;

  final Monitor monitor = new Monitor();
  final Inbox inbox = new Inbox();
  final Map<String, Fabric> fabrics = new LinkedHashMap<>();
  final Place place = Place.ofThisProcess();
  final Devices devices = new Devices(this);
  final Lane lane = new Lane(monitor);
  final String name;
  final AgentSettings settings;
  final Secret secret;
  final Registry registry;
  final Peers peers;
  final Service service;
  final Introduction introduction;

  private final MemorySegment id =
      Arena.ofAuto().allocateFrom(JAVA_LONG, new SecureRandom().nextLong());
  private final List<InetAddress> addresses;
  private final Listener listener;
  private boolean closed;

  Node(String name, AgentSettings settings) throws IOException {
    this.name = name;
    this.settings = settings;
    secret = Secret.find(settings.variables());
    addresses =
        settings.loopbackOnly() ? List.of() : settings.network().addresses(Optional.empty());
    service = new Service(name, monitor, fabrics.values(), settings.timeoutNanos());
    boolean shares = settings.nativeCalls() && settings.transports().contains(Transport.SHM);
    SharedHeap heap = shares ? SharedHeap.create() : SharedHeap.NONE;
    registry = new Registry(this, heap);
    peers = new Peers(this);
    try {
      synchronized (monitor) {
        introduction =
            new Introduction(
                name,
                id.get(JAVA_LONG, 0),
                place.processes(),
                Host.pid(),
                id.address(),
                heap.name(),
                openTransports());
        listener =
            settings
                .network()
                .listen(
                    secret,
                    introduction.id(),
                    0,
                    settings.loopbackOnly(),
                    (_, wire) -> admit(wire));
      }
    } catch (IOException | RuntimeException e) {
      shutDown();
      throw e;
    }
  }

  private Map<String, byte[]> openTransports() throws IOException {
    Map<String, byte[]> transports = new LinkedHashMap<>();
    settings.transports().forEach(transport -> transports.put(transport.toString(), new byte[0]));
    for (String library : settings.fabrics()) {
      Fabric fabric = Fabric.open(library, settings);
      fabrics.put(library, fabric);
      transports.put(library, fabric.endpoint.address());
    }
    return transports;
  }

  private void admit(Wire wire) {
    try {
      tune(wire);
      synchronized (monitor) {
        requireOpen();
        var _ = new Guest(this, wire); // The service keeps it.
      }
    } catch (IOException | IllegalStateException _) {
      wire.drop();
    }
  }

  void tune(Wire wire) throws IOException {
    if (settings.nativeCalls() && wire.socket().socket().getInetAddress().isLoopbackAddress()) {
      Pacing.turnOff(wire.socket());
    }
  }

  Metadata metadata() {
    synchronized (monitor) {
      requireOpen();
      return new Metadata(
          name,
          introduction.id(),
          place.network(),
          settings.loopbackOnly(),
          listener.port(),
          addresses,
          registry.nextId(),
          registry.listings());
    }
  }

  boolean isClosed() {
    return closed;
  }

  void requireOpen() {
    if (closed) {
      throw new IllegalStateException(this + " is closed");
    }
  }

  TransferException failure(Reason reason, String what) {
    return new TransferException(reason, "Agent '%s': %s".formatted(name, what));
  }

  TuttiTimeoutException timeout(String what) {
    return new TuttiTimeoutException(
        "Agent '%s' waited %d ms (TUTTI_TIMEOUT), but %s"
            .formatted(name, settings.timeoutNanos() / 1_000_000, what),
        new int[0]);
  }

  /** Returns how long closing waits for peers. */
  long closeNanos() {
    return Math.min(settings.timeoutNanos(), MAX_CLOSE_NANOS);
  }

  void close() {
    List<LocalRegion> regions;
    synchronized (monitor) {
      if (closed) {
        return;
      }
      closed = true;
      monitor.changed();
      regions = registry.all();
      regions.forEach(LocalRegion::retire);
      peers.links().forEach(Link::leave);
    }
    try {
      monitor.await(() -> regions.stream().allMatch(region -> region.users == 0), closeNanos());
    } finally {
      listener.close();
      shutDown();
    }
    regions.forEach(LocalRegion::closeFile);
  }

  private void shutDown() {
    service.stop();
    CompletableFuture<Void> freed;
    synchronized (monitor) {
      fabrics.values().forEach(Fabric::close);
      freed = devices.close();
      registry.close();
      monitor.changed();
    }
    // A device that hangs or has failed keeps the memory, and its owner hears of that elsewhere.
    freed.orTimeout(closeNanos(), TimeUnit.NANOSECONDS).exceptionally(_ -> null).join();
  }

  @Override
  public String toString() {
    return "agent '" + name + "'";
  }
}
