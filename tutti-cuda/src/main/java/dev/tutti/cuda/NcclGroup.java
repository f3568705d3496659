package dev.tutti.cuda;

import static dev.tutti.cuda.Abi.NCCL_UNIQUE_ID_BYTES;
import static dev.tutti.cuda.Abi.ncclSuccess;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.control.CallLog;
import dev.tutti.device.Backend;
import dev.tutti.device.Order;
import dev.tutti.ffi.CMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One NCCL communicator.
 *
 * <p>NCCL waits for other ranks, with no deadline, whenever it connects to them: as it joins, and
 * when a call first needs an algorithm or a peer. Its non-blocking mode avoids that by starting a
 * thread for every call. Here only a call unlike any before it gets one.
 */
final class NcclGroup implements Backend {
  private static final int MAX_KNOWN_CALLS = 4096;

  /** Far more than a new thread needs to get into NCCL. */
  private static final long ENTRY_MILLIS = 300;

  private final Nccl nccl;
  private final CudaDevice device;
  private final MemorySegment state = Arena.ofAuto().allocate(JAVA_INT);
  private final Set<Long> knownCalls = new HashSet<>();

  /** The last thing that was given a thread. */
  private CompletableFuture<Void> aside = CompletableFuture.completedFuture(null);

  private volatile @Nullable NcclCollectives joined;

  NcclGroup(Nccl nccl, CudaDevice device) {
    this.nccl = nccl;
    this.device = device;
  }

  @Override
  public String name() {
    return "nccl";
  }

  @Override
  public int version() {
    return nccl.version;
  }

  @Override
  public byte[] invite() {
    try (Arena arena = Arena.ofConfined()) {
      long id = CMemory.struct(arena);
      onDevice(() -> nccl.call(NcclCall.INVITE, id, 0));
      return CMemory.bytes(id, NCCL_UNIQUE_ID_BYTES);
    }
  }

  @Override
  public void join(byte[] invitation, int rank, int ranks) {
    runAside(
        () -> joined = new NcclCollectives(nccl, nccl.join(invitation, rank, ranks), rank, ranks));
  }

  @Override
  public boolean supports(Collective collective, DataType type, ReduceOp op) {
    return NcclCollectives.supports(collective, type, op);
  }

  @Override
  public void launch(Order order) {
    NcclCollectives collectives = requireNonNull(joined);
    if (knownCalls.size() == MAX_KNOWN_CALLS) {
      knownCalls.clear();
    }
    if (knownCalls.add(kindOf(order))) {
      runAside(() -> collectives.queue(order));
    } else {
      onDevice(() -> collectives.queue(order));
    }
  }

  /** NCCL picks its algorithm by these. With counts, the peers may differ from call to call. */
  private long kindOf(Order order) {
    long kind = CallLog.fold(order.collective().ordinal(), order.blockBytes());
    kind = CallLog.fold(CallLog.fold(kind, order.type().ordinal()), order.op().id());
    kind = CallLog.fold(kind, order.root());
    if (order.collective().name().endsWith("_V")) {
      for (int peer = 0; peer < requireNonNull(joined).ranks(); peer++) {
        kind =
            CallLog.fold(
                kind, 2L * Long.signum(order.bytesFor(peer)) + Long.signum(order.bytesFrom(peer)));
      }
    }
    return kind;
  }

  private void runAside(Runnable calls) {
    aside =
        CompletableFuture.runAsync(
            () -> onDevice(calls), Thread.ofPlatform().daemon().name("tutti-nccl")::start);
  }

  private void onDevice(Runnable calls) {
    device.inContext(
        () -> {
          calls.run();
          return 0;
        });
  }

  @Override
  public boolean isIdle() {
    if (!aside.isDone()) {
      return false;
    }
    if (aside.isCompletedExceptionally()) {
      throw new IllegalStateException(aside.exceptionNow().getMessage(), aside.exceptionNow());
    }
    nccl.call(NcclCall.STATE, requireNonNull(joined).comm(), state.address());
    int status = state.get(JAVA_INT, 0);
    nccl.check(status, "NCCL");
    return status == ncclSuccess;
  }

  /** A communicator that is still joining has no handle yet, so it is aborted once it has. */
  @Override
  public void abort() {
    if (joined == null) {
      var _ = aside.thenRun(() -> end(NcclCall.ABORT));
    } else {
      // An abort frees the handle. A call that is blocked inside NCCL is first made to return, if
      // this version can do that.
      CompletableFuture<Void> returned = aside.exceptionally(_ -> null);
      returned.copy().completeOnTimeout(null, ENTRY_MILLIS, MILLISECONDS).join();
      if (!returned.isDone() && nccl.canRevoke) {
        end(NcclCall.REVOKE);
        returned.join();
      }
      end(NcclCall.ABORT);
      returned.join();
    }
  }

  @Override
  public void close() {
    end(NcclCall.DESTROY);
  }

  private void end(NcclCall how) {
    NcclCollectives ending = joined;
    if (ending != null) {
      onDevice(() -> nccl.call(how, ending.comm(), 0));
    }
  }

  @Override
  public String toString() {
    return nccl.toString();
  }
}
