package dev.tutti.control;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What the ranks of a group on one host post for each other, in shared memory.
 *
 * <pre>
 *   | abort word | log of rank 0 | report of rank 0 | ballot of rank 0 | log of rank 1 | ...
 * </pre>
 *
 * <p>A rank writes its own report and then tries to set the abort word from 0 to its number plus
 * one. So the first failure wins, and it is whole even if its reporter dies.
 *
 * <p>A ballot follows a version, which is odd while its rank is writing it.
 */
public final class Board {
  private static final int HEADER_BYTES = 128;
  private static final long ROW_BYTES =
      CallLog.BYTES + Failure.MAX_BYTES + HEADER_BYTES + Ballot.MAX_BYTES;
  private static final VarHandle INT = JAVA_INT.varHandle();

  private final MemorySegment memory;
  private final int own;
  private final CallLog[] logs;

  /** Views a board as one of its ranks, which are numbered among themselves. */
  public Board(MemorySegment memory, int own, int ranks) {
    this.own = own;
    this.memory = memory;
    logs = new CallLog[ranks];
    Arrays.setAll(logs, rank -> new CallLog(memory.asSlice(rowAt(rank), CallLog.BYTES)));
  }

  public static long bytes(int ranks) {
    return rowAt(ranks);
  }

  private static long rowAt(int rank) {
    return HEADER_BYTES + rank * ROW_BYTES;
  }

  public CallLog log(int rank) {
    return logs[rank];
  }

  public CallLog ownLog() {
    return logs[own];
  }

  boolean isAborted() {
    return (int) INT.getAcquire(Native.cast(memory), 0L) != 0;
  }

  /** Posts a failure, unless there already is one. Returns whether this is the first. */
  synchronized boolean post(Failure failure) {
    if (isAborted()) {
      return false;
    }
    failure.write(report(own));
    return INT.compareAndSet(memory, 0L, 0, own + 1);
  }

  /** Returns the failure of a group that {@link #isAborted}. */
  Failure failure() {
    return Failure.read(report((int) INT.getAcquire(memory, 0L) - 1));
  }

  public void cast(Ballot ballot) {
    long at = ballotAt(own);
    byte[] bytes = ballot.encode();
    int version = (int) INT.getAndAdd(memory, at, 1);
    MemorySegment.copy(bytes, 0, memory, JAVA_BYTE, at + HEADER_BYTES, bytes.length);
    INT.setRelease(memory, at, version + 2);
  }

  /** Returns a rank's ballot, or null if it has none or is just changing it. */
  public @Nullable Ballot ballot(int rank) {
    long at = ballotAt(rank);
    int version = (int) INT.getAcquire(memory, at);
    if (version == 0 || version % 2 != 0) {
      return null;
    }
    byte[] bytes = memory.asSlice(at + HEADER_BYTES, Ballot.MAX_BYTES).toArray(JAVA_BYTE);
    VarHandle.loadLoadFence();
    return (int) INT.getAcquire(memory, at) == version
        ? Ballot.decode(ByteBuffer.wrap(bytes))
        : null;
  }

  private static long ballotAt(int rank) {
    return rowAt(rank) + CallLog.BYTES + Failure.MAX_BYTES;
  }

  private ByteBuffer report(int rank) {
    return memory.asSlice(rowAt(rank) + CallLog.BYTES, Failure.MAX_BYTES).asByteBuffer();
  }
}
