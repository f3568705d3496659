package dev.tutti.trace;

import static dev.tutti.trace.TraceFormat.COUNT_AT;
import static dev.tutti.trace.TraceFormat.FIRST_AT;
import static dev.tutti.trace.TraceFormat.GROUP_AT;
import static dev.tutti.trace.TraceFormat.LONG;
import static dev.tutti.trace.TraceFormat.MAX_RECORDS;
import static dev.tutti.trace.TraceFormat.RECORDS_AT;

import dev.tutti.os.Native;
import dev.tutti.trace.TraceFormat.Block;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Writes one group's calls, for the thread that has its engine. They go to a small mapped buffer,
 * which outlives a killed process, and from there in batches to the end of the file. Mapping each
 * batch instead would cost a page fault for every hundred calls.
 */
final class CallWriter {
  private final TraceFile file;
  private final long group;
  private final MemorySegment buffer;
  private final Map<String, Integer> algorithms = new HashMap<>();

  /** Where each batch went, for the calls that end after theirs has left the buffer. */
  private long[] positions = new long[1 << 10];

  /** The buffer holds the calls from this index on. */
  private long first;

  private int count;

  CallWriter(TraceFile file, long group, MemorySegment buffer) {
    this.file = file;
    this.group = group;
    this.buffer = buffer;
    buffer.set(LONG, GROUP_AT, group);
    buffer.set(LONG, FIRST_AT, 0);
  }

  /** Adds a call that has started, and returns its index, or {@link TraceFile#LOST}. */
  long add(CallRecord record) {
    if (count == MAX_RECORDS && !flush()) {
      return TraceFile.LOST;
    }
    MemorySegment memory = Native.cast(buffer);
    record.write(memory, offset(count));
    VarHandle.storeStoreFence();
    memory.set(LONG, COUNT_AT, ++count);
    return first + count - 1;
  }

  /** Replaces a call that has ended. */
  void update(long index, CallRecord record) {
    if (index >= first) {
      record.write(Native.cast(buffer), offset((int) (index - first)));
    } else if (index != TraceFile.LOST) {
      long batch = positions[(int) (index / MAX_RECORDS)];
      file.rewrite(batch + offset((int) (index % MAX_RECORDS)), record);
    }
  }

  /** Writes a whole call that is outside the order. Any thread may. */
  void addAside(CallRecord record) {
    MemorySegment batch = MemorySegment.ofArray(new byte[offset(1)]);
    batch.set(LONG, GROUP_AT, group);
    batch.set(LONG, COUNT_AT, 1);
    record.write(batch, offset(0));
    file.append(Block.ASIDE, batch, offset(1));
  }

  /** As {@link TraceFile#numberOf}, without its lock. */
  int numberOf(String algorithm) {
    Integer number = algorithms.get(algorithm);
    if (number == null) {
      number = file.numberOf(algorithm);
      algorithms.put(algorithm, number);
    }
    return number;
  }

  private static int offset(int record) {
    return RECORDS_AT + record * CallRecord.BYTES;
  }

  /** A reader ignores a buffer whose first index is not the next, so no call counts twice. */
  private boolean flush() {
    long at = file.append(Block.CALLS, buffer, offset(count));
    if (at == TraceFile.LOST) {
      return false;
    }
    int batch = (int) (first / MAX_RECORDS);
    if (batch == positions.length) {
      positions = Arrays.copyOf(positions, 2 * batch);
    }
    positions[batch] = at;
    first += count;
    count = 0;
    buffer.set(LONG, COUNT_AT, 0);
    VarHandle.storeStoreFence();
    buffer.set(LONG, FIRST_AT, first);
    return true;
  }

  void close() {
    if (count == 0 || flush()) {
      file.giveBack(buffer);
    }
  }
}
