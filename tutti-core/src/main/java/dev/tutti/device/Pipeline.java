package dev.tutti.device;

import java.lang.foreign.MemorySegment;

/**
 * Takes device memory through pinned host memory, a slice at a time. While one slice is exchanged
 * with other ranks, the next comes down from the device and the last goes up to it.
 *
 * <pre>
 *   download   0 1 2 3
 *   exchange     0 1 2 3
 *   upload         0 1 2 3
 * </pre>
 */
public final class Pipeline {
  /** Enough that a copy's fixed cost of some microseconds is small beside its time. */
  public static final long SLICE_BYTES = 2 << 20;

  private static final int DEPTH = 3;

  /** The work on each slice. Copies go on the {@link Workspace}'s streams. */
  public interface Stages {
    void download(long slice, MemorySegment in);

    void startExchange(long slice, MemorySegment in, MemorySegment out);

    /** Goes on with the exchange, and returns whether it is done. */
    boolean advanceExchange();

    void upload(long slice, MemorySegment out);
  }

  private final Workspace workspace;
  private final Stages stages;
  private final long slices;
  private final MemorySegment[] ins;
  private final MemorySegment[] outs;

  /** For each slice under way, the end of its latest copy. */
  private final long[] marks = new long[DEPTH];

  /** The end of what the caller had queued, for which the host waits so that no copy has to. */
  private final long gate;

  private boolean open;
  private boolean exchanging;

  // How many slices have begun their download, ended their exchange, and ended their upload.
  private long begun;
  private long exchanged;
  private long uploaded;

  /** Starts after what is now queued on a stream, with slices of at most the given sizes. */
  public Pipeline(
      Workspace workspace, long stream, Stages stages, long slices, long inBytes, long outBytes) {
    this.workspace = workspace;
    this.stages = stages;
    this.slices = slices;
    ins = take(inBytes);
    outs = take(outBytes);
    gate = workspace.mark(stream);
  }

  private MemorySegment[] take(long bytes) {
    MemorySegment[] buffers = new MemorySegment[(int) Math.min(slices, DEPTH)];
    for (int index = 0; index < buffers.length; index++) {
      buffers[index] = bytes == 0 ? MemorySegment.NULL : workspace.takePinned(bytes);
    }
    return buffers;
  }

  /** Does what can be done without waiting, and returns whether it has ended. */
  public boolean advance() {
    open = open || workspace.consume(gate);
    if (!open) {
      return false;
    }
    while (uploaded < exchanged && workspace.consume(marks[slot(uploaded)])) {
      uploaded++;
    }
    for (; begun < Math.min(slices, uploaded + DEPTH); begun++) {
      stages.download(begun, ins[slot(begun)]);
      marks[slot(begun)] = workspace.mark(workspace.downloads);
    }
    if (exchanged < begun) {
      exchange(slot(exchanged));
    }
    if (uploaded < slices) {
      return false;
    }
    give(ins);
    give(outs);
    return true;
  }

  private void exchange(int slot) {
    if (!exchanging && workspace.consume(marks[slot])) {
      exchanging = true;
      stages.startExchange(exchanged, ins[slot], outs[slot]);
    }
    if (exchanging && stages.advanceExchange()) {
      exchanging = false;
      stages.upload(exchanged++, outs[slot]);
      marks[slot] = workspace.mark(workspace.uploads);
    }
  }

  private void give(MemorySegment[] buffers) {
    for (MemorySegment buffer : buffers) {
      if (buffer.byteSize() > 0) {
        workspace.givePinned(buffer);
      }
    }
  }

  private static int slot(long slice) {
    return (int) (slice % DEPTH);
  }

  /** Returns whether it waits for nothing but other ranks. */
  public boolean awaitsOnlyPeers() {
    return exchanging && uploaded == exchanged;
  }

  /** Returns a number that grows whenever it gets on. */
  public long position() {
    return begun + 2 * exchanged + (exchanging ? 1 : 0) + uploaded;
  }
}
