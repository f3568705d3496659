package dev.tutti.trace;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * The layout of a rank's trace file, which docs/trace.md gives in full. Numbers are little-endian.
 *
 * <pre>
 *   file:   | magic 8 | version 4 | state 4 | length 8 | block | block | ...
 *   block:  | kind 4 | payload's length 4 | payload |
 *   batch:  | group 8 | first 8 | count 8 | record | record | ...
 * </pre>
 *
 * <p>The length is raised once a block is whole, so a writer may die at any moment.
 */
public final class TraceFormat {
  /** "TUTTITRC". */
  public static final long MAGIC = 0x4352_5449_5454_5554L;

  public static final int VERSION = 1;
  public static final String SUFFIX = ".trace";

  public static final int HEADER_BYTES = 24;
  public static final int BLOCK_HEADER_BYTES = 8;

  // In a batch.
  public static final int GROUP_AT = 0;
  public static final int FIRST_AT = 8;
  public static final int COUNT_AT = 16;
  public static final int RECORDS_AT = 24;
  public static final int MAX_RECORDS = 1024;
  public static final int MAX_BATCH_BYTES = RECORDS_AT + MAX_RECORDS * CallRecord.BYTES;

  static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

  /** What became of the writer. */
  public enum State {
    /** It is still running, or it ended without closing. */
    OPEN,
    CLOSED,
    /** It gave up, and its rank went on. */
    STOPPED
  }

  /** The kinds of block. The first four end in a {@link #checksum}, and the rest are batches. */
  public enum Block {
    RANK,
    GROUP,
    ALGORITHM,
    PAUSE,
    /** Calls in the order of their starts. */
    CALLS,
    /** A group's latest calls, which its writer has mapped and later copies to {@link #CALLS}. */
    BUFFER,
    /** A call that did not have the group's engine, and so has no place in that order. */
    ASIDE
  }

  private TraceFormat() {}

  public static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocate(bytes).order(LITTLE_ENDIAN);
  }

  /** Returns the CRC-32 of a payload's first bytes. */
  public static int checksum(ByteBuffer payload, int bytes) {
    CRC32 crc = new CRC32();
    crc.update(payload.slice(0, bytes));
    return (int) crc.getValue();
  }
}
