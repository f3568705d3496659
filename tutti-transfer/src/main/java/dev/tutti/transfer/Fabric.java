package dev.tutti.transfer;

import static java.util.Objects.requireNonNull;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricLibrary;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An agent's endpoint in libfabric or UCX. A library moves data only while it is polled, at both
 * ends. So a waiting caller polls, or else the service thread; and initiators wake their targets.
 */
final class Fabric implements FabricEndpoint.Listener {
  /** How long a target polls after a {@link Frame.Kind#WAKE}. */
  static final long WAKE_NANOS = 40_000_000;

  /** The service thread's rest while a caller is doing the polling. */
  static final long NAP_NANOS = 1_000_000;

  /** Hears how an operation ended: well, if there is no reason. */
  interface Owner {
    void onEnd(int token, @Nullable String reason);
  }

  final String name;
  final FabricEndpoint endpoint;
  final Set<FabricRoute> busyRoutes = new LinkedHashSet<>();

  private final @Nullable Owner[] owners = new Owner[FabricEndpoint.TOKENS];
  private final @Nullable String[] reasons = new String[FabricEndpoint.TOKENS];
  private final int[] freeTokens = IntStream.range(0, FabricEndpoint.TOKENS).toArray();
  private final int[] endedTokens = new int[FabricEndpoint.TOKENS];
  private FabricRoute[] visiting = {};
  private int free = FabricEndpoint.TOKENS;
  private int ended;
  private long awakeUntilNanos = System.nanoTime();
  private long drivenNanos = awakeUntilNanos - WAKE_NANOS;
  private boolean closed;

  private Fabric(String name, FabricEndpoint endpoint) {
    this.name = name;
    this.endpoint = endpoint;
  }

  /** Opens the library's first rail. */
  static Fabric open(String name, AgentSettings settings) throws IOException {
    List<FabricEndpoint> rails =
        FabricLibrary.named(name)
            .open(settings.fabricUse(), settings.variables(), settings.loopbackOnly());
    rails.stream().skip(1).forEach(FabricEndpoint::close);
    return new Fabric(name, rails.getFirst());
  }

  /** Returns the token for the next operation, or -1 if all are in use. */
  int nextToken() {
    return free == 0 ? -1 : freeTokens[free - 1];
  }

  /** Gives the next token to an operation that is pending. */
  void claim(Owner owner) {
    owners[freeTokens[--free]] = owner;
  }

  void stayAwake(long nanos) {
    long until = System.nanoTime() + nanos;
    awakeUntilNanos = until - awakeUntilNanos > 0 ? until : awakeUntilNanos;
  }

  /** Notes that a caller is at work here, so that the service thread leaves it the core. */
  void driven() {
    drivenNanos = System.nanoTime();
  }

  /** Returns how long the service thread may leave this alone. */
  long restNanos(long nowNanos) {
    boolean wanted = !busyRoutes.isEmpty() || awakeUntilNanos - nowNanos > 0;
    long sinceDriven = nowNanos - drivenNanos;
    if (wanted && sinceDriven > NAP_NANOS) {
      return 0;
    }
    return sinceDriven < WAKE_NANOS ? NAP_NANOS : Long.MAX_VALUE;
  }

  void progress() {
    if (closed) {
      return;
    }
    String breakdown = null;
    try {
      endpoint.progress(this);
    } catch (IOException e) {
      breakdown = e.getMessage();
    }
    reportEnded();
    int count = busyRoutes.size();
    visiting = busyRoutes.toArray(visiting);
    for (int index = 0; index < count; index++) {
      visiting[index].resume(breakdown);
    }
  }

  /** Owners call the endpoint, which its listener must not, so they hear afterwards. */
  private void reportEnded() {
    for (int index = 0; index < ended; index++) {
      int token = endedTokens[index];
      requireNonNull(owners[token]).onEnd(token, reasons[token]);
      owners[token] = null;
      reasons[token] = null;
      freeTokens[free++] = token;
    }
    ended = 0;
  }

  @Override
  public void onDone(int token, int bytes) {
    endedTokens[ended++] = token;
  }

  @Override
  public void onFailure(int token, String reason) {
    reasons[token] = reason;
    onDone(token, 0);
  }

  @Override
  public void onNotice(int notice) {}

  void close() {
    closed = true;
    endpoint.close();
  }
}
