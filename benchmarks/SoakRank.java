import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * A rank of {@link Soak}. It makes bursts of random calls on fresh data, and checks every element.
 * After a death it goes on with the survivors for a while, and then joins the replacements.
 */
final class SoakRank {
  static final int BURST_MILLIS = 20;

  private static final int BURSTS_AMONG_SURVIVORS = 5;
  private static final int MOST_COUNT_BITS = 18;
  private static final List<DataType> TYPES =
      List.of(DataType.INT32, DataType.INT64, DataType.FLOAT32, DataType.FLOAT64);

  private final SplittableRandom own = new SplittableRandom();
  private final int pauseMillis;
  private long calls;
  private long elements;

  private SoakRank(int pauseMillis) {
    this.pauseMillis = pauseMillis;
  }

  static void main(String[] args) throws InterruptedException {
    ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
    SoakRank rank = new SoakRank(Integer.parseInt(args[0]));
    while (true) {
      rank.liveThroughOneGeneration();
    }
  }

  private void liveThroughOneGeneration() throws InterruptedException {
    Communicator comm = Tutti.connect();
    int[] inJob = IntStream.range(0, comm.size()).toArray();
    for (long bursts = Long.MAX_VALUE; bursts > 0; ) {
      try {
        burst(comm);
        if (bursts-- == Long.MAX_VALUE) {
          IO.println("joined");
        }
      } catch (PeerFailedException failure) {
        int[] old = inJob;
        IO.println("lost " + old[failure.rank()] + " " + System.currentTimeMillis());
        comm = comm.shrink();
        inJob = Arrays.stream(comm.parentRanks()).map(rank -> old[rank]).toArray();
        bursts = BURSTS_AMONG_SURVIVORS;
      }
    }
    comm.close();
  }

  private void burst(Communicator comm) throws InterruptedException {
    Thread.sleep(pauseMillis);
    IO.println("burst " + calls + " " + elements);
    calls = 0;
    elements = 0;
    long end = System.currentTimeMillis() + BURST_MILLIS;
    try (Arena plain = Arena.ofShared();
        Arena shared = comm.newArena()) {
      do {
        long seed = comm.allReduce(own.nextLong(), ReduceOp.BIT_XOR);
        new Call(comm, seed, List.of(plain, shared)).make();
        calls++;
      } while (comm.allReduce(System.currentTimeMillis() - end, ReduceOp.MAX) < 0);
    }
  }

  /** The seed, which all ranks share, chooses the call and its data. Each chooses its memory. */
  private final class Call {
    private final Communicator comm;
    private final long seed;
    private final List<Arena> arenas;
    private final SplittableRandom common;
    private final DataType type;
    private final int count;

    Call(Communicator comm, long seed, List<Arena> arenas) {
      this.comm = comm;
      this.seed = seed;
      this.arenas = arenas;
      common = new SplittableRandom(seed);
      type = TYPES.get(common.nextInt(TYPES.size()));
      count = common.nextInt(1 << common.nextInt(1, MOST_COUNT_BITS + 1));
    }

    void make() {
      int rank = comm.rank();
      int size = comm.size();
      int root = common.nextInt(size);
      int all = size * count;
      int mine = rank * count;
      int atRoot = rank == root ? 1 : 0;
      int from = (rank + root) % size;
      int to = (rank + size - root) % size;
      ReduceOp sum = ReduceOp.SUM;
      IntToLongFunction total = at -> sum(size, at);
      IntToLongFunction gathered = at -> value(at / count, at % count);
      switch (common.nextInt(11)) {
        case 0 -> check(count, count, total, (in, out) -> comm.allReduce(in, out, sum));
        case 1 ->
            check(count, count, total, (in, out) -> comm.async().allReduce(in, out, sum).await());
        case 2 -> check(count, atRoot * count, total, (in, out) -> comm.reduce(in, out, sum, root));
        case 3 ->
            check(
                count,
                (1 - atRoot) * count,
                at -> value(root, at),
                (in, out) -> comm.broadcast(rank == root ? in : out, root));
        case 4 -> check(count, all, gathered, comm::allGather);
        case 5 -> check(count, atRoot * all, gathered, (in, out) -> comm.gather(in, out, root));
        case 6 ->
            check(
                all, count, at -> value(root, mine + at), (in, out) -> comm.scatter(in, out, root));
        case 7 ->
            check(
                all,
                count,
                at -> sum(size, mine + at),
                (in, out) -> comm.reduceScatter(in, out, sum));
        case 8 -> check(all, all, at -> value(at / count, mine + at % count), comm::allToAll);
        case 9 ->
            check(count, count, at -> sum(rank + 1, at), (in, out) -> comm.scan(in, out, sum));
        default ->
            check(
                count,
                count,
                at -> value(from, at),
                (in, out) -> comm.sendReceive(in, to, out, from));
      }
    }

    /** From 1 to 65,536, so that sums are exact and untouched memory is wrong. */
    private long value(int rank, int at) {
      return 1 + ((seed + ((long) rank << 32) + at) * 0x9e3779b97f4a7c15L >>> 48);
    }

    private long sum(int ranks, int at) {
      long sum = 0;
      for (int rank = 0; rank < ranks; rank++) {
        sum += value(rank, at);
      }
      return sum;
    }

    private void check(
        int inCount, int outCount, IntToLongFunction expected, BiConsumer<Span, Span> call) {
      MemorySegment in = allocate(inCount);
      MemorySegment out = allocate(outCount);
      for (int at = 0; at < inCount; at++) {
        set(in, at, value(comm.rank(), at));
      }
      call.accept(Span.of(in, type), Span.of(out, type));
      for (int at = 0; at < outCount; at++) {
        if (get(out, at) != expected.applyAsLong(at)) {
          throw new AssertionError(
              "Element %d is %s, not %d, with seed %d.\n%s"
                  .formatted(
                      at, get(out, at), expected.applyAsLong(at), seed, comm.flightRecord()));
        }
      }
      elements += outCount;
    }

    private MemorySegment allocate(int length) {
      long bytes = (long) length * type.bytes();
      int kind = own.nextInt(arenas.size() + 1);
      return kind < arenas.size()
          ? arenas.get(kind).allocate(bytes, Long.BYTES)
          : MemorySegment.ofArray(new long[length]).asSlice(0, bytes);
    }

    private void set(MemorySegment memory, int at, long value) {
      switch (type) {
        case INT32 -> memory.setAtIndex(JAVA_INT, at, (int) value);
        case INT64 -> memory.setAtIndex(JAVA_LONG, at, value);
        case FLOAT32 -> memory.setAtIndex(JAVA_FLOAT, at, (float) value);
        default -> memory.setAtIndex(JAVA_DOUBLE, at, (double) value);
      }
    }

    private double get(MemorySegment memory, int at) {
      return switch (type) {
        case INT32 -> memory.getAtIndex(JAVA_INT, at);
        case INT64 -> (double) memory.getAtIndex(JAVA_LONG, at);
        case FLOAT32 -> memory.getAtIndex(JAVA_FLOAT, at);
        default -> memory.getAtIndex(JAVA_DOUBLE, at);
      };
    }
  }
}
