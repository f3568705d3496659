import dev.tutti.Collective;
import dev.tutti.Collectives;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.schedule.Shape;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Any collective with its arguments. The root is rank 0. */
record SweptCall(Collective collective, Span in, Span out, long[] counts, ReduceOp op) {
  /** Where buffers live. */
  enum Memory {
    NATIVE,
    ARENA,
    /** A {@code float[]}. */
    ARRAY,
    /** A segment over a {@code byte[]}, as a heap buffer gives. */
    SEGMENT
  }

  /** Two buffers that all calls share, so that they differ in nothing but the call. */
  record Buffers(MemorySegment in, MemorySegment out) {
    /** Bytes of this value make normal numbers of every type, where subnormal ones are slow. */
    private static final byte FILLING = 0x3C;

    static Buffers of(Memory memory, int bytes, Arena own, Arena shared) {
      return new Buffers(make(memory, bytes, own, shared), make(memory, bytes, own, shared));
    }

    private static MemorySegment make(Memory memory, int bytes, Arena own, Arena shared) {
      MemorySegment made =
          switch (memory) {
            case NATIVE -> own.allocate(bytes, 4096);
            case ARENA -> shared.allocate(bytes, 4096);
            case ARRAY -> MemorySegment.ofArray(new float[bytes / Float.BYTES]);
            case SEGMENT -> MemorySegment.ofArray(new byte[bytes]);
          };
      return made.fill(FILLING);
    }

    Buffers shifted(int bytes) {
      return new Buffers(in.asSlice(bytes), out.asSlice(bytes));
    }
  }

  /**
   * Makes a float32 sum, out of place.
   *
   * @param bytes the size of the longer span, which is rounded up to an element for each rank
   * @param extra how many elements to add to each block
   */
  static SweptCall of(Collective collective, int ranks, Buffers buffers, long bytes, int extra) {
    Shape shape = Shape.of(collective);
    long block = Math.ceilDiv(bytes / Float.BYTES, shape.perRank() ? ranks : 1) + extra;
    long[] counts = new long[ranks];
    Arrays.fill(counts, block);
    return new SweptCall(
        collective,
        floats(buffers.in, block * (shape.inPerRank() ? ranks : 1)),
        floats(buffers.out, block * (shape.outPerRank() ? ranks : 1)),
        counts,
        ReduceOp.SUM);
  }

  private static Span floats(MemorySegment memory, long count) {
    return Span.of(memory.asSlice(0, count * Float.BYTES), DataType.FLOAT32);
  }

  SweptCall as(DataType type, ReduceOp other) {
    return new SweptCall(collective, in.as(type), out.as(type), counts, other);
  }

  SweptCall inPlace(int rank) {
    Span whole = in.count() > out.count() ? in : out;
    Span part = in.count() == out.count() ? whole : whole.slice(rank * counts[0], counts[0]);
    return in.count() > out.count()
        ? new SweptCall(collective, whole, part, counts, op)
        : new SweptCall(collective, part, whole, counts, op);
  }

  void run(Communicator comm) {
    switch (collective) {
      case BARRIER -> comm.barrier();
      case BROADCAST -> comm.broadcast(out, 0);
      case REDUCE -> comm.reduce(in, out, op, 0);
      case ALL_REDUCE -> comm.allReduce(in, out, op);
      case ALL_GATHER -> comm.allGather(in, out);
      case ALL_GATHER_V -> comm.allGatherV(in, out, counts);
      case REDUCE_SCATTER -> comm.reduceScatter(in, out, op);
      case REDUCE_SCATTER_V -> comm.reduceScatterV(in, out, counts, op);
      case ALL_TO_ALL -> comm.allToAll(in, out);
      case ALL_TO_ALL_V -> comm.allToAllV(in, counts, out, counts);
      case GATHER -> comm.gather(in, out, 0);
      case GATHER_V -> comm.gatherV(in, out, counts, 0);
      case SCATTER -> comm.scatter(in, out, 0);
      case SCATTER_V -> comm.scatterV(in, counts, out, 0);
      case SCAN -> comm.scan(in, out, op);
      case EXCLUSIVE_SCAN -> comm.exclusiveScan(in, out, op);
    }
  }

  <H> H start(Collectives<H> comm) {
    return switch (collective) {
      case BARRIER -> comm.barrier();
      case BROADCAST -> comm.broadcast(out, 0);
      case REDUCE -> comm.reduce(in, out, op, 0);
      case ALL_REDUCE -> comm.allReduce(in, out, op);
      case ALL_GATHER -> comm.allGather(in, out);
      case ALL_GATHER_V -> comm.allGatherV(in, out, counts);
      case REDUCE_SCATTER -> comm.reduceScatter(in, out, op);
      case REDUCE_SCATTER_V -> comm.reduceScatterV(in, out, counts, op);
      case ALL_TO_ALL -> comm.allToAll(in, out);
      case ALL_TO_ALL_V -> comm.allToAllV(in, counts, out, counts);
      case GATHER -> comm.gather(in, out, 0);
      case GATHER_V -> comm.gatherV(in, out, counts, 0);
      case SCATTER -> comm.scatter(in, out, 0);
      case SCATTER_V -> comm.scatterV(in, counts, out, 0);
      case SCAN -> comm.scan(in, out, op);
      case EXCLUSIVE_SCAN -> comm.exclusiveScan(in, out, op);
    };
  }
}
