package dev.tutti.control;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.os.Native;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One rank's recent calls, in memory that other ranks can read while it runs, is stopped or is
 * dead. Calls are numbered from 1. A call's <em>stamp</em> is a hash of it and of every call before
 * it, so two ranks whose stamps agree have made the same calls.
 *
 * <pre>
 *   log:    | calls 8 | closed 8 | overtaken 8 | exiting 8 | ... | entry 0 | entry 1 | ...
 *   entry:  | stamp 8 | signature 8 | count 8 | a user operator's name, 104 |
 * </pre>
 *
 * <p>Only its rank writes it: an entry first, and then the number of calls, with release. A reader
 * acquires that number before and after, to see that the entry was whole.
 */
public final class CallLog {
  private static final int ENTRIES = 64;
  private static final int ENTRY_BYTES = 128;

  static final int BYTES = (1 + ENTRIES) * ENTRY_BYTES;

  private static final long CALLS_AT = 0;
  private static final long CLOSED_AT = 8;

  /** In a copy: the number of calls that had been made when the copying ended. */
  private static final long OVERTAKEN_AT = 16;

  private static final long EXITING_AT = 24;

  private static final int SIGNATURE_AT = 8;
  private static final int COUNT_AT = 16;
  private static final int NAME_AT = 24;
  private static final int NAME_CHARS = (ENTRY_BYTES - NAME_AT) / Character.BYTES;
  private static final ValueLayout.OfChar CHAR =
      ValueLayout.JAVA_CHAR.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  /** Stands for one of this log's calls in messages. */
  public final class Entry {
    private long number;

    public Entry(long number) {
      this.number = number;
    }

    public void moveTo(long call) {
      number = call;
    }

    long number() {
      return number;
    }

    @Override
    public String toString() {
      return "call " + number + ", " + describe(number);
    }
  }

  private final MemorySegment memory;
  private long appended;
  private long stamp;

  CallLog(MemorySegment memory) {
    this.memory = memory;
  }

  /**
   * Records a call, and returns its stamp.
   *
   * @param sizes the count, or a hash of the counts
   */
  public long append(long signature, long count, long sizes, ReduceOp op) {
    if (Signature.hasUserOperator(signature)) {
      writeName(op.name());
    }
    return write(signature, count, fold(fold(stamp, signature), sizes));
  }

  /** Records a call that had a bad argument. All such calls count as the same. */
  public void appendRejected(Collective collective) {
    write(
        Signature.of(Signature.Purpose.REJECTED, collective, DataType.INT8, 0, 0),
        0,
        fold(stamp, -1));
  }

  /** Returns a hash of a value and the hash before it. */
  public static long fold(long hash, long value) {
    // The constant keeps any likely value from leaving a hash of zero as it is.
    long mixed = (hash + value + 0x632be59bd9b4e019L) * 0x9e3779b97f4a7c15L;
    return mixed ^ (mixed >>> 29);
  }

  private long write(long signature, long count, long newStamp) {
    MemorySegment log = Native.cast(memory);
    long at = entryAt(++appended);
    log.set(JAVA_LONG_UNALIGNED, at, newStamp);
    log.set(JAVA_LONG_UNALIGNED, at + SIGNATURE_AT, signature);
    log.set(JAVA_LONG_UNALIGNED, at + COUNT_AT, count);
    LONG.setRelease(log, CALLS_AT, appended);
    VarHandle.storeStoreFence();
    stamp = newStamp;
    return newStamp;
  }

  private void writeName(String name) {
    MemorySegment log = Native.cast(memory);
    long at = entryAt(appended + 1) + NAME_AT;
    for (int i = 0; i <= name.length() && i < NAME_CHARS; i++) {
      log.set(CHAR, at + 2L * i, i < name.length() ? name.charAt(i) : '\0');
    }
  }

  /** Returns the number of the call that this rank appended last. */
  public long appended() {
    return appended;
  }

  /** Returns a log of no calls. */
  static CallLog empty() {
    return new CallLog(MemorySegment.ofArray(new long[BYTES / Long.BYTES]));
  }

  /** Returns a copy for another host. Any thread may make one while calls are being appended. */
  byte[] copy() {
    long calls = calls();
    byte[] bytes = memory.toArray(JAVA_BYTE);
    VarHandle.loadLoadFence();
    MemorySegment copy = MemorySegment.ofArray(bytes);
    copy.set(JAVA_LONG_UNALIGNED, CALLS_AT, calls);
    copy.set(JAVA_LONG_UNALIGNED, OVERTAKEN_AT, calls());
    return bytes;
  }

  /** Reads a {@link #copy}. It counts as closed only once its rank's last messages have come. */
  static CallLog read(ByteBuffer copy, boolean closed) {
    CallLog log = empty();
    log.memory.copyFrom(MemorySegment.ofBuffer(copy));
    log.memory.set(JAVA_LONG, CLOSED_AT, closed ? 1 : 0);
    return log;
  }

  public void markExiting() {
    LONG.setVolatile(memory, EXITING_AT, 1L);
  }

  public boolean isExiting() {
    return (long) LONG.getAcquire(memory, EXITING_AT) != 0;
  }

  /** Returns whether this rank's last call could only end by hearing every rank's stamp. */
  boolean endsInAgreement() {
    long at = entryAt(appended);
    return appended > 0
        && Signature.hearsEveryone(
            memory.get(JAVA_LONG, at + SIGNATURE_AT), memory.get(JAVA_LONG, at + COUNT_AT));
  }

  void markClosed() {
    LONG.setVolatile(memory, CLOSED_AT, 1L);
  }

  public boolean isClosed() {
    return (long) LONG.getAcquire(memory, CLOSED_AT) != 0;
  }

  /** Returns the number of the latest call. */
  long calls() {
    return (long) LONG.getAcquire(memory, CALLS_AT);
  }

  /** Returns whether two logs both still hold a call, with different stamps. */
  boolean differsAt(long call, CallLog other) {
    return holds(call)
        && other.holds(call)
        && stampOf(call) != other.stampOf(call)
        && holds(call)
        && other.holds(call);
  }

  /** Returns whether a call was made, and its entry is not being used again. */
  boolean holds(long call) {
    VarHandle.loadLoadFence();
    long calls = calls();
    return call > 0
        && call <= calls
        && call > Math.max(calls, memory.get(JAVA_LONG, OVERTAKEN_AT)) + 1 - ENTRIES;
  }

  private long stampOf(long call) {
    return memory.get(JAVA_LONG, entryAt(call));
  }

  String describe(long call) {
    MemorySegment entry = MemorySegment.ofArray(new long[ENTRY_BYTES / Long.BYTES + 1]);
    boolean whole = holds(call);
    entry.copyFrom(memory.asSlice(entryAt(call), ENTRY_BYTES));
    if (!whole || !holds(call)) {
      return "a call that is no longer on record";
    }
    long signature = entry.get(JAVA_LONG, SIGNATURE_AT);
    String name = entry.getString(NAME_AT, UTF_16LE);
    return Signature.describe(signature, entry.get(JAVA_LONG, COUNT_AT), name);
  }

  private static long entryAt(long call) {
    return (1 + (call & (ENTRIES - 1))) * ENTRY_BYTES;
  }
}
