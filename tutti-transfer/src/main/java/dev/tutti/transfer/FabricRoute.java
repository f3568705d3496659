package dev.tutti.transfer;

import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricEndpoint.Outcome;
import dev.tutti.fabric.FabricEndpoint.Registration;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes through a {@link Fabric}. Writes count as moved only after a flush. */
final class FabricRoute extends QueuedRoute implements Fabric.Owner {
  private static final long MAX_PIECE_BYTES = 64 << 20;

  /** Keeps a stalled peer from taking all the endpoint's tokens. */
  private static final int WINDOW = 64;

  private final Fabric fabric;
  private final int peer;
  private final Deque<Run> unflushed = new ArrayDeque<>();

  /** By token: the run, until it is given up, and the memory in use, which a flush has not. */
  private final @Nullable Run[] runs = new Run[FabricEndpoint.TOKENS];

  private final @Nullable LocalRegion[] inUse = new LocalRegion[FabricEndpoint.TOKENS];
  private int inFlight;
  private long wokenNanos = System.nanoTime() - Fabric.WAKE_NANOS;

  FabricRoute(Node node, Link link, Fabric fabric, byte[] address) throws IOException {
    super(node, link);
    this.fabric = fabric;
    peer = fabric.endpoint.connect(address);
  }

  @Override
  public String name() {
    return fabric.name;
  }

  @Override
  public long maxPieceBytes() {
    return Math.min(MAX_PIECE_BYTES, fabric.endpoint.maxBytes());
  }

  void prepare(List<LocalRegion> near, List<PeerRegion> far) throws IOException {
    for (LocalRegion region : near) {
      region.requireUsable();
      region.registration(fabric);
    }
    for (PeerRegion region : far) {
      region.reach(fabric.endpoint, peer);
    }
  }

  @Override
  boolean issue(Run run, int index) {
    int token = fabric.nextToken();
    if (token < 0 || inFlight >= WINDOW || link.hasFailed()) {
      return false;
    }
    Pieces pieces = run.pieces;
    LocalRegion near = (LocalRegion) pieces.near().region(index);
    FabricEndpoint.RemoteRegion far = ((PeerRegion) pieces.far().region(index)).onFabric();
    long offset = pieces.far().offset(index);
    long address = pieces.nearAddress(index);
    try {
      Registration memory = near.registration(fabric);
      Outcome outcome =
          run.writes
              ? fabric.endpoint.write(far, offset, memory, address, pieces.bytes(index), token)
              : fabric.endpoint.read(far, offset, memory, address, pieces.bytes(index), token);
      if (outcome == Outcome.PENDING) {
        run.parts++;
        track(token, run, near);
      } else if (outcome == Outcome.DONE) {
        link.progressed();
      }
      return outcome != Outcome.BUSY;
    } catch (IOException e) {
      breakDown(e.getMessage());
      return false;
    }
  }

  private void track(int token, Run run, @Nullable LocalRegion memory) {
    fabric.claim(this);
    runs[token] = run;
    inUse[token] = memory;
    inFlight++;
  }

  /** A cancelled run is flushed too, as its lease must outlast its writes. */
  @Override
  void drained(Run run) {
    if (run.writes && run.issued > 0 && !link.hasFailed()) {
      unflushed.add(run);
      fabric.busyRoutes.add(this);
    } else {
      run.moved();
    }
  }

  private void flush() throws IOException {
    for (int token = fabric.nextToken();
        token >= 0 && !unflushed.isEmpty();
        token = fabric.nextToken()) {
      switch (fabric.endpoint.flush(peer, token)) {
        case DONE -> unflushed.removeFirst().moved();
        case PENDING -> track(token, unflushed.removeFirst(), null);
        case BUSY -> {
          return;
        }
      }
    }
  }

  @Override
  public void onEnd(int token, @Nullable String reason) {
    if (reason != null) {
      breakDown(reason);
    }
    Run run = runs[token];
    LocalRegion memory = inUse[token];
    runs[token] = null;
    inUse[token] = null;
    inFlight--;
    link.progressed();
    if (run != null) {
      end(run, memory);
    } else if (memory != null) {
      memory.orphans--;
      memory.letGoIfUnused();
    }
  }

  private void end(Run run, @Nullable LocalRegion memory) {
    if (memory == null) {
      run.moved();
    } else {
      endPart(run);
    }
  }

  @Override
  void dispatch() {
    fabric.driven();
    resume(null);
    node.service.attendFabrics();
  }

  /** Starts what there is room for, unless the library has given a reason to give up. */
  void resume(@Nullable String breakdown) {
    if (breakdown != null) {
      breakDown(breakdown);
    }
    try {
      advance();
      flush();
    } catch (IOException e) {
      breakDown(e.getMessage());
    }
    if (isBusy()) {
      fabric.busyRoutes.add(this);
      keepPeerAwake();
    } else {
      fabric.busyRoutes.remove(this);
    }
  }

  private void keepPeerAwake() {
    long now = System.nanoTime();
    if (now - wokenNanos > Fabric.WAKE_NANOS / 2) {
      wokenNanos = now;
      link.tell(Frame.of(Frame.Kind.WAKE));
    }
  }

  boolean isBusy() {
    return !link.hasFailed() && (inFlight > 0 || hasWaiting() || !unflushed.isEmpty());
  }

  @Override
  public boolean drive() {
    synchronized (node.monitor) {
      fabric.driven();
      fabric.progress();
      return isBusy();
    }
  }

  private void breakDown(@Nullable String reason) {
    link.onEnd(fabric.name + " reports: " + reason);
  }

  /** Ends the runs of a failed link. Their memory stays held until the library gives it up. */
  void close() {
    fabric.endpoint.disconnect(peer);
    for (int token = 0; token < runs.length; token++) {
      Run run = runs[token];
      LocalRegion memory = inUse[token];
      if (run != null) {
        runs[token] = null;
        if (memory != null) {
          memory.orphans++;
        }
        end(run, memory);
      }
    }
    while (!unflushed.isEmpty()) {
      unflushed.removeFirst().moved();
    }
    fabric.stayAwake(Fabric.WAKE_NANOS);
    node.service.attendFabrics();
  }
}
