package dev.tutti.composite;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.SparseVector;
import dev.tutti.kernel.Kernel;
import dev.tutti.kernel.Kernels;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the indices into p blocks. Rank r collects the entries of block r and sums them, and all
 * ranks gather the sums. Either half moves whole blocks instead of entries where that is cheaper.
 *
 * <p>A rank sends its own entries once and receives each entry of the result once, however many
 * ranks gave that index. Both ways add in rank order, starting from zero, so their bits are equal.
 */
public final class SparseAllReduce {
  /** Sorting and finding an entry costs about as much as clearing and moving this many elements. */
  private static final long ELEMENTS_PER_ENTRY = 32;

  /** A dense result lies in one array. */
  private static final long MAX_DENSE_LENGTH = Integer.MAX_VALUE - 8;

  /** What a kernel, whose sizes are ints, is given at a time. */
  private static final int PIECE_BYTES = 64 << 10;

  private static final long[] NO_INDICES = {};

  private final Communicator comm;
  private final Arena scratch;
  private final long length;
  private final DataType type;
  private final boolean averages;
  private final long blockLength;

  private SparseAllReduce(
      Communicator comm, Arena scratch, long length, DataType type, ReduceOp op) {
    this.comm = comm;
    this.scratch = scratch;
    this.length = length;
    this.type = type;
    averages = op.id() == ReduceOp.AVERAGE.id();
    blockLength = Math.ceilDiv(length, comm.size());
  }

  /** As {@link Communicator#sparseAllReduce}. */
  public static SparseVector run(
      Communicator comm, long length, long[] indices, Span values, ReduceOp op) {
    return Composite.run(
        comm,
        "sparseAllReduce",
        () -> check(length, indices, values, op),
        () -> {
          try (Arena scratch = Arena.ofConfined()) {
            return new SparseAllReduce(comm, scratch, length, values.type(), op)
                .reduce(new Entries(indices, values))
                .asVector(length);
          }
        });
  }

  private static String check(long length, long @Nullable [] indices, Span values, ReduceOp op) {
    Spans.checkReducible(Spans.checkReadable(values, "values"), "values", op);
    if (op.id() != ReduceOp.SUM.id() && op.id() != ReduceOp.AVERAGE.id()) {
      throw new IllegalArgumentException("op is " + op + ", but must be SUM or AVERAGE");
    }
    if (values.type().bytes() < Integer.BYTES) {
      throw new IllegalArgumentException("values is " + values + "; use a type of 32 or 64 bits");
    }
    if (length < 0) {
      throw new IllegalArgumentException("length is " + length + ", but must be 0 or more");
    }
    if (indices == null || indices.length != values.count()) {
      throw new IllegalArgumentException(
          "indices must have one index for each of the " + values.count() + " values");
    }
    for (int i = 0; i < indices.length; i++) {
      if (indices[i] < 0 || indices[i] >= length) {
        throw new IllegalArgumentException(
            "indices[" + i + "] is " + indices[i] + ", but length is " + length);
      }
    }
    return "sparse " + op + " " + values.type() + "[" + length + "]";
  }

  private Entries reduce(Entries own) {
    long most = comm.allReduce((long) own.indices().length, ReduceOp.MAX);
    if (most * ELEMENTS_PER_ENTRY >= length && length <= MAX_DENSE_LENGTH) {
      return gatherBlocks(finish(sumBlocks(own)));
    }
    Entries sums = sumEntries(own.merged(scratch));
    finish(sums.values());
    long[] counts = new long[comm.size()];
    comm.allGather(Span.of(new long[] {sums.indices().length}), Span.of(counts));
    long total = Arrays.stream(counts).sum();
    if (length <= MAX_DENSE_LENGTH
        && total * (Long.BYTES + type.bytes()) >= length * type.bytes()) {
      return gatherBlocks(asBlock(sums));
    }
    Entries all = new Entries(new long[Math.toIntExact(total)], Entries.zerosOnHeap(type, total));
    comm.allGatherV(Span.of(sums.indices()), Span.of(all.indices()), counts);
    comm.allGatherV(sums.values(), all.values(), counts);
    return all;
  }

  /** Returns the sums of this rank's block, from all ranks' merged entries. */
  private Entries sumEntries(Entries merged) {
    long[] sent = new long[comm.size()];
    for (long index : merged.indices()) {
      sent[(int) (index / blockLength)]++;
    }
    long[] received = new long[comm.size()];
    comm.allToAll(Span.of(sent), Span.of(received));
    int count = Math.toIntExact(Arrays.stream(received).sum());
    Entries block = new Entries(new long[count], Entries.zeros(scratch, type, count));
    comm.allToAllV(Span.of(merged.indices()), sent, Span.of(block.indices()), received);
    comm.allToAllV(merged.values(), sent, block.values(), received);
    return block.merged(scratch);
  }

  /** Returns this rank's block of the sum. A reduce-scatter would not promise rank order. */
  private Span sumBlocks(Entries own) {
    Span blocks = Entries.zeros(scratch, type, blockLength * comm.size());
    own.addTo(blocks, index -> index);
    comm.allToAll(blocks, blocks);
    Kernel sum = Kernels.BEST.accumulating(type, ReduceOp.SUM);
    MemorySegment memory = blocks.segment();
    long blockBytes = blockLength * type.bytes();
    for (long at = 0; at < blockBytes; at += PIECE_BYTES) {
      int bytes = (int) Math.min(PIECE_BYTES, blockBytes - at);
      for (int rank = 1; rank < comm.size(); rank++) {
        sum.combine(memory, at, memory, rank * blockBytes + at, memory, at, bytes);
      }
    }
    return blocks.slice(0, blockLength);
  }

  private Span asBlock(Entries sums) {
    Span block = Entries.zeros(scratch, type, blockLength);
    sums.copyTo(block, blockLength * comm.rank());
    return block;
  }

  /** Turns sums into averages, if the operator asks for those. */
  private Span finish(Span sums) {
    MemorySegment memory = sums.segment();
    for (long at = 0; averages && at < memory.byteSize(); at += PIECE_BYTES) {
      int count = (int) Math.min(PIECE_BYTES, memory.byteSize() - at) / type.bytes();
      Kernels.BEST.conversions().divide(type, memory, at, count, comm.size());
    }
    return sums;
  }

  private Entries gatherBlocks(Span block) {
    long[] counts = new long[comm.size()];
    Arrays.setAll(counts, rank -> Math.clamp(length - rank * blockLength, 0, blockLength));
    Span whole = Entries.zerosOnHeap(type, length);
    comm.allGatherV(block.slice(0, counts[comm.rank()]), whole, counts);
    return new Entries(NO_INDICES, whole);
  }
}
