package dev.tutti.engine;

import dev.tutti.Collective;
import dev.tutti.Span;
import dev.tutti.device.Pipeline;
import dev.tutti.device.Workspace;
import dev.tutti.schedule.Shape;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A collective on device memory as a series of the same collective in host memory. Slice i holds
 * the ith piece of every block, so one that is in place never overwrites what it has yet to read.
 */
final class StagedCollective implements Pipeline.Stages {
  /** Keeps the copies worth their cost when there are many blocks. */
  private static final long MIN_PIECE_BYTES = 32 << 10;

  final Pipeline pipeline;

  private final Call call;
  private final Workspace workspace;
  private final HostRounds rounds;
  private final int inBlocks;
  private final int outBlocks;
  private final long pieceBytes;
  private final boolean leavesOutput;

  /**
   * Makes one.
   *
   * @param largestBytes the largest block on any rank
   */
  StagedCollective(
      Call call, long largestBytes, Workspace workspace, HostRounds rounds, Wiring wiring) {
    this.call = call;
    this.workspace = workspace;
    this.rounds = rounds;
    Shape shape = Shape.of(call.collective);
    inBlocks = shape.inPerRank() ? wiring.ranks() : 1;
    outBlocks = shape.outPerRank() ? wiring.ranks() : 1;
    leavesOutput = call.collective == Collective.EXCLUSIVE_SCAN && wiring.rank() == 0;
    long room = Math.max(Pipeline.SLICE_BYTES / Math.max(inBlocks, outBlocks), MIN_PIECE_BYTES);
    pieceBytes = room - room % ((long) call.op.itemWidth() * call.type.bytes());
    pipeline =
        new Pipeline(
            workspace,
            call.allocation().stream(),
            this,
            Math.ceilDiv(largestBytes, pieceBytes),
            total(counts(call.in, inBlocks, 0)),
            total(counts(call.out, outBlocks, 0)));
  }

  /** Returns how many elements of each block are in a slice. */
  private long[] counts(Buffer buffer, int blocks, long slice) {
    long[] counts = new long[blocks];
    for (int block = 0; block < blocks; block++) {
      long left = buffer.blockBytes(block) - slice * pieceBytes;
      counts[block] = Math.clamp(left, 0, pieceBytes) / call.type.bytes();
    }
    return counts;
  }

  private long total(long[] counts) {
    return Arrays.stream(counts).sum() * call.type.bytes();
  }

  @Override
  public void download(long slice, MemorySegment in) {
    copy(call.in, inBlocks, slice, in, true);
  }

  @Override
  public void upload(long slice, MemorySegment out) {
    if (!leavesOutput) {
      copy(call.out, outBlocks, slice, out, false);
    }
  }

  private void copy(Buffer buffer, int blocks, long slice, MemorySegment packed, boolean down) {
    long[] counts = counts(buffer, blocks, slice);
    long host = packed.address();
    for (int block = 0; block < blocks; block++) {
      long bytes = counts[block] * call.type.bytes();
      long device = buffer.segment().address() + buffer.blockStart(block) + slice * pieceBytes;
      if (bytes > 0 && down) {
        workspace.device.copy(device, host, bytes, workspace.downloads);
      } else if (bytes > 0) {
        workspace.device.copy(host, device, bytes, workspace.uploads);
      }
      host += bytes;
    }
  }

  @Override
  public void startExchange(long slice, MemorySegment in, MemorySegment out) {
    long[] inCounts = counts(call.in, inBlocks, slice);
    long[] outCounts = counts(call.out, outBlocks, slice);
    rounds.start(
        call,
        new CollectiveCalls.Spec(
            call.collective,
            staged(call.in, in, inCounts),
            staged(call.out, out, outCounts),
            call.op,
            call.root,
            inCounts,
            outCounts));
  }

  private @Nullable Span staged(Buffer buffer, MemorySegment packed, long[] counts) {
    return buffer.isPresent() ? Span.of(packed.asSlice(0, total(counts)), call.type) : null;
  }

  @Override
  public boolean advanceExchange() {
    return rounds.advance();
  }
}
