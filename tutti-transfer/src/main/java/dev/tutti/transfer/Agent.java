package dev.tutti.transfer;

import dev.tutti.Span;
import dev.tutti.Store;
import dev.tutti.TuttiException;
import dev.tutti.config.Variables;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A named party to one-sided transfers. Agents form no group: they come and go, and any that knows
 * the secret may read and write what another has registered, with no call there. Threads may share
 * an agent and everything that it returns.
 *
 * {@snippet :
 * Region own = agent.register("cache", arena.allocate(bytes));
 * Region theirs = agent.connect(store, "decode").region("cache");
 * agent.write(own.blocks(4096).select(0, 1), theirs.blocks(4096).select(7, 3)).post().await();
 * }
 */
public final class Agent implements AutoCloseable {
  private static final String STORE_PREFIX = "tutti-agent/";

  private final Node node;
  private final Monitor monitor;

  private Agent(Node node) {
    this.node = node;
    this.monitor = node.monitor;
  }

  /** Starts an agent with the environment's settings. */
  public static Agent open(String name) {
    return open(name, Map.of());
  }

  /**
   * Starts an agent with settings, such as {@code TUTTI_TRANSPORTS}, that win over the environment.
   */
  public static Agent open(String name, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(System.getenv());
    all.putAll(settings);
    try {
      return new Agent(new Node(Codec.checkName(name), AgentSettings.of(new Variables(all))));
    } catch (IOException e) {
      throw new TuttiException("Cannot open agent '%s': %s".formatted(name, e.getMessage()), e);
    }
  }

  public String name() {
    return node.name;
  }

  /**
   * Returns an arena whose memory this host's agents map, once it is registered. It is zeroed and
   * outlives the agent. Closing it deregisters what lies in it.
   */
  public Arena newArena() {
    return node.registry.newArena();
  }

  /**
   * Opens native memory to peers; for reading only, if the segment is read-only. An arena that is
   * not from {@link #newArena} refuses to close until the region is closed.
   */
  public Region register(String name, MemorySegment memory) {
    return node.registry.add(Codec.checkName(name), memory);
  }

  /**
   * Opens a span to peers. One in a device's memory works on every back end, and is freed only when
   * both its arena and the region are closed. A transfer that this agent posts on it starts after
   * what is then queued on the span's stream. Peers' transfers wait for no stream.
   */
  public Region register(String name, Span memory) {
    return node.registry.add(Codec.checkName(name), memory);
  }

  /** Opens a device's address to peers, over a fabric alone. The caller keeps it allocated. */
  public Region register(String name, DeviceMemory memory) {
    return node.registry.add(Codec.checkName(name), memory);
  }

  /** Registers a file for this agent alone to read. */
  public Region register(Path file) {
    return node.registry.addForReading(file);
  }

  /**
   * Registers the start of a file for this agent alone to read and write. The file is made or
   * lengthened if need be. Closing the region forces it to storage.
   */
  public Region register(Path file, long bytes) {
    return node.registry.addForWriting(file, bytes);
  }

  /** Returns what peers need for {@link #connect}: an address, and the regions as of now. */
  public byte[] metadata() {
    return node.metadata().encode();
  }

  /** Puts the {@link #metadata} in a store, in place of any of this name. */
  public void publish(Store store) {
    store.set(STORE_PREFIX + name(), metadata());
  }

  /** Takes this name's metadata out of a store. */
  public void withdraw(Store store) {
    store.delete(STORE_PREFIX + name());
  }

  /** Connects to an agent. If it is connected already, this only updates the peer's regions. */
  public Peer connect(byte[] metadata) {
    return node.peers.connect(Metadata.decode(metadata));
  }

  /** Connects to an agent, once it has published itself. */
  public Peer connect(Store store, String name) {
    return connect(store.get(STORE_PREFIX + name));
  }

  /**
   * Prepares to copy each block of this agent's memory to its partner in the other list, which lies
   * in one peer's memory, or this agent's, or in its files.
   */
  public Transfer write(BlockList local, BlockList remote) {
    return Transfer.prepare(node, true, local, remote);
  }

  /** Prepares the reverse of a {@link #write}: the local blocks are filled. */
  public Transfer read(BlockList local, BlockList remote) {
    return Transfer.prepare(node, false, local, remote);
  }

  /** Returns the oldest notification, waiting at most {@code limit}, which may be zero. */
  public Optional<Notification> pollNotification(Duration limit) {
    synchronized (monitor) {
      monitor.await(() -> !node.inbox.isEmpty() || node.isClosed(), Monitor.nanos(limit));
      if (node.inbox.isEmpty()) {
        node.requireOpen();
      }
      return node.inbox.take();
    }
  }

  /** Returns the oldest notification, waiting at most {@code TUTTI_TIMEOUT}. */
  public Notification takeNotification() {
    return pollNotification(Duration.ofNanos(node.settings.timeoutNanos()))
        .orElseThrow(() -> node.timeout("no notification came"));
  }

  /** Cancels this agent's transfers, closes its regions and leaves. It waits a bounded time. */
  @Override
  public void close() {
    node.close();
  }

  @Override
  public String toString() {
    return node.toString();
  }
}
