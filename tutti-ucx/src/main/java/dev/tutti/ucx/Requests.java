package dev.tutti.ucx;

import static dev.tutti.ucx.Abi.RECEIVED_LENGTH;
import static dev.tutti.ucx.Abi.UCS_ERR_LAST;
import static dev.tutti.ucx.Abi.UCS_INPROGRESS;
import static dev.tutti.ucx.Abi.UCS_OK;

import dev.tutti.fabric.FabricEndpoint.Listener;
import dev.tutti.fabric.FabricEndpoint.Outcome;
import dev.tutti.ffi.CFunction;
import dev.tutti.ffi.CMemory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Arrays;

/**
 * A worker's pending requests, oldest first. They are asked how they stand, because a call back
 * into Java costs ten times what a call out of it does.
 */
final class Requests {
  private static final int UNREPORTED = -1;
  private static final long DRAIN_NANOS = 1_000_000_000;

  /** UCX's count of events is only a hint, so every so many quiet rounds all are asked anyway. */
  private static final int IDLE_ROUNDS = 16;

  private final Ucp ucp;
  private final long worker;
  private final long receivedInfo;
  private final CFunction progress;
  private final CFunction checkStatus;
  private final CFunction testReceive;
  private final CFunction free;

  private long[] handles = new long[64];
  private int[] tokens = new int[64];
  private boolean[] isReceive = new boolean[64];
  private int count;
  private int idleRounds;

  /** Whether one may have ended that has not been looked at since. */
  private boolean stale;

  Requests(Ucp ucp, long worker, Arena arena) {
    this.ucp = ucp;
    this.worker = worker;
    receivedInfo = CMemory.struct(arena);
    progress = ucp.function("ucp_worker_progress");
    checkStatus = ucp.function("ucp_request_check_status");
    testReceive = ucp.function("ucp_tag_recv_request_test");
    free = ucp.function("ucp_request_free");
  }

  /** Takes the {@code ucs_status_ptr_t} that a call returned. */
  Outcome add(long result, String call, int token, boolean receive) throws IOException {
    if (result == UCS_OK) {
      return Outcome.DONE;
    }
    if (isError(result)) {
      throw ucp.failure(call, result);
    }
    append(result, token, receive);
    return Outcome.PENDING;
  }

  /** The same for a call whose end interests nobody. */
  void addUnreported(long result) {
    if (result != UCS_OK && !isError(result)) {
      append(result, UNREPORTED, false);
    }
  }

  private static boolean isError(long result) {
    return result < 0 && result >= UCS_ERR_LAST;
  }

  private void append(long handle, int token, boolean receive) {
    if (count == handles.length) {
      handles = Arrays.copyOf(handles, 2 * count);
      tokens = Arrays.copyOf(tokens, 2 * count);
      isReceive = Arrays.copyOf(isReceive, 2 * count);
    }
    handles[count] = handle;
    tokens[count] = token;
    isReceive[count++] = receive;
    stale = true;
  }

  /** It stops looking at the first datagram, which its caller is probably waiting for. */
  void progress(Listener listener) {
    if ((int) progress.call(worker) == 0 && !stale && ++idleRounds % IDLE_ROUNDS != 0) {
      return;
    }
    stale = false;
    int kept = 0;
    for (int index = 0; index < count; index++) {
      if (!stale && hasEnded(index, listener)) {
        stale = isReceive[index];
      } else {
        handles[kept] = handles[index];
        tokens[kept] = tokens[index];
        isReceive[kept++] = isReceive[index];
      }
    }
    count = kept;
  }

  private boolean hasEnded(int index, Listener listener) {
    long handle = handles[index];
    byte status =
        (byte)
            (isReceive[index]
                ? testReceive.call(handle, receivedInfo, 0)
                : checkStatus.call(handle));
    if (status == UCS_INPROGRESS) {
      return false;
    }
    free.call(handle);
    if (tokens[index] == UNREPORTED) {
      return true;
    }
    if (status == UCS_OK) {
      listener.onDone(tokens[index], isReceive[index] ? (int) RECEIVED_LENGTH.of(receivedInfo) : 0);
    } else {
      listener.onFailure(tokens[index], ucp.describe(status));
    }
    return true;
  }

  /** Cancels the receives, and waits a short while for everything to end. */
  void drain() {
    for (int index = 0; index < count; index++) {
      if (isReceive[index]) {
        ucp.function("ucp_request_cancel").invoke(worker, handles[index]);
      }
    }
    long start = System.nanoTime();
    for (int index = 0; index < count; index++) {
      while ((byte) checkStatus.call(handles[index]) == UCS_INPROGRESS
          && System.nanoTime() - start < DRAIN_NANOS) {
        progress.call(worker);
      }
      free.call(handles[index]);
    }
    count = 0;
  }
}
