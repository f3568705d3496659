package dev.tutti.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tutti.config.Variables;
import dev.tutti.net.Wire;
import dev.tutti.transfer.TransferException.Reason;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The initiator's end of a connection: the requests, transfers and leases that it has with a peer.
 */
final class Link implements Connection.Party {
  private static final int MAX_RUNS = 1 << 16;

  /** Hears how a request ended. */
  interface Reply {
    void accept(byte[] answer, @Nullable RuntimeException failure);
  }

  /** Takes a good answer, before any later frame is looked at. */
  interface Answer {
    void accept(byte[] answer) throws IOException;
  }

  private record Request(long region, @Nullable ByteBuffer destination, Reply reply) {}

  final String name;

  private final Node node;
  private final Connection connection;
  private final Deque<Request> unanswered = new ArrayDeque<>();
  private final Map<Long, PeerRegion> regions = new LinkedHashMap<>();
  private final Set<Run> runs = new LinkedHashSet<>();
  private @Nullable Routes routes;
  private @Nullable Supplier<RuntimeException> failure;
  private boolean leaving;
  private boolean progressed;
  private long quietSinceNanos;

  Link(Node node, String name, Wire wire) throws IOException {
    this.node = node;
    this.name = name;
    connection = new Connection(node.service, wire, this);
    progressed = true;
  }

  void introduce(boolean nearby) {
    call(
        Frame.of(Frame.Kind.HELLO),
        node.introduction.encode(),
        answer -> {
          DataInputStream in = Codec.reader(answer);
          routes = new Routes(node, this, Introduction.read(in), in.readBoolean(), nearby);
        });
  }

  Routes routes() {
    return requireNonNull(routes);
  }

  /** Adds the regions in some metadata, and forgets those that it shows to be gone. */
  void learn(Metadata metadata) {
    Set<Long> listed = new HashSet<>();
    for (Listing listing : metadata.regions()) {
      listed.add(listing.id());
      regions.computeIfAbsent(listing.id(), _ -> new PeerRegion(node, this, listing));
    }
    for (long id : List.copyOf(regions.keySet())) {
      if (id < metadata.nextRegion() && !listed.contains(id)) {
        forget(id);
      }
    }
  }

  List<Region> regions() {
    return List.copyOf(regions.values());
  }

  private void forget(long id) {
    PeerRegion region = regions.remove(id);
    if (region != null) {
      region.revoke();
    }
  }

  /** Queues a request on a link that has not failed. The caller flushes. */
  void request(
      Frame frame, @Nullable ByteBuffer payload, @Nullable ByteBuffer destination, Reply reply) {
    progressed |= unanswered.isEmpty() && runs.isEmpty();
    unanswered.add(new Request(frame.region(), destination, reply));
    connection.send(frame, payload);
  }

  /** Makes a request and waits. {@link #tick} keeps the deadline. */
  void call(Frame frame, byte[] payload, Answer taker) {
    requireOpen();
    CompletableFuture<Optional<RuntimeException>> outcome = new CompletableFuture<>();
    request(
        frame,
        ByteBuffer.wrap(payload),
        null,
        (answer, refusal) -> {
          outcome.complete(Optional.ofNullable(refusal == null ? take(answer, taker) : refusal));
          node.monitor.changed();
        });
    flush();
    node.monitor.await(outcome::isDone, Variables.MAX_NANOS);
    Optional<RuntimeException> refusal = outcome.join();
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    requireOpen();
  }

  private @Nullable RuntimeException take(byte[] answer, Answer taker) {
    try {
      taker.accept(answer);
      return null;
    } catch (IOException e) {
      return node.failure(Reason.FAILED, this + " sent a damaged answer");
    }
  }

  /** Sends a frame that has no answer. */
  void tell(Frame frame) {
    connection.send(frame, null);
    flush();
  }

  void flush() {
    connection.flush();
  }

  /** Notices a peer's death now, and not when the service thread next runs. */
  void poll() {
    connection.serve();
  }

  void progressed() {
    progressed = true;
  }

  void begin(Run run) {
    if (runs.size() == MAX_RUNS) {
      throw new IllegalStateException(
          "%d transfers with %s are under way; await some".formatted(MAX_RUNS, this));
    }
    progressed |= runs.isEmpty();
    runs.add(run);
  }

  void end(Run run) {
    runs.remove(run);
    sayGoodbyeIfIdle();
  }

  @Override
  public @Nullable ByteBuffer destination(Frame frame) throws IOException {
    if (frame.kind() != Frame.Kind.DATA) {
      return null;
    }
    ByteBuffer destination = oldestRequest().destination();
    if (destination == null || destination.remaining() != frame.bytes()) {
      throw new ProtocolException("it sent data that was not asked for");
    }
    return destination;
  }

  @Override
  public void onFrame(Frame frame, byte[] message) throws IOException {
    progressed = true;
    if (frame.kind() == Frame.Kind.REVOKE) {
      forget(frame.region());
      return;
    }
    Request request = oldestRequest();
    RuntimeException refusal =
        switch (frame.kind()) {
          case DONE, DATA -> null;
          case STALE -> {
            forget(request.region());
            yield node.failure(
                Reason.STALE, this + " has deregistered the region; connect with newer metadata");
          }
          case REFUSED ->
              node.failure(Reason.FAILED, this + " refused: " + new String(message, UTF_8));
          default -> throw new ProtocolException("it sent " + frame.kind());
        };
    unanswered.removeFirst();
    request.reply().accept(message, refusal);
  }

  private Request oldestRequest() throws ProtocolException {
    if (unanswered.isEmpty()) {
      throw new ProtocolException("it answered what was not asked");
    }
    return unanswered.getFirst();
  }

  @Override
  public boolean tick(long nowNanos) {
    boolean awaitsPeer = !unanswered.isEmpty() || (routes != null && routes.awaitsFabric());
    if (progressed || !awaitsPeer) {
      progressed = false;
      quietSinceNanos = nowNanos;
    } else if (nowNanos - quietSinceNanos >= node.settings.timeoutNanos()) {
      fail(() -> node.timeout(this + " made no progress, and has been disconnected"));
    }
    return failure == null;
  }

  @Override
  public void onEnd(String reason) {
    fail(() -> node.failure(Reason.PEER_LOST, "lost %s: %s".formatted(this, reason)));
  }

  private void fail(Supplier<RuntimeException> cause) {
    if (failure != null) {
      return;
    }
    failure = cause;
    connection.close();
    RuntimeException exception = cause.get();
    List.copyOf(runs).forEach(run -> run.stop(exception));
    if (routes != null) {
      routes.close();
    }
    while (!unanswered.isEmpty()) {
      unanswered.removeFirst().reply().accept(new byte[0], exception);
    }
    List.copyOf(regions.keySet()).forEach(this::forget);
    node.monitor.changed();
  }

  /** Cancels the transfers, and disconnects once they have ended. */
  void leave() {
    leaving = true;
    List.copyOf(runs).forEach(Run::cancel);
    sayGoodbyeIfIdle();
  }

  private void sayGoodbyeIfIdle() {
    if (leaving && isIdle()) {
      connection.sendLast(Frame.of(Frame.Kind.BYE));
      onEnd("it was closed here");
    }
  }

  boolean isIdle() {
    return runs.isEmpty();
  }

  boolean hasFailed() {
    return failure != null;
  }

  boolean isOpen() {
    return failure == null && !leaving;
  }

  void requireOpen() {
    if (!isOpen()) {
      throw failure == null
          ? node.failure(Reason.PEER_LOST, this + " was closed here")
          : failure.get();
    }
  }

  @Override
  public String toString() {
    return "agent '" + name + "'";
  }
}
