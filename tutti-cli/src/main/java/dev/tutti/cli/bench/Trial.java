package dev.tutti.cli.bench;

import dev.tutti.AsyncCalls;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Work;
import dev.tutti.cli.gpu.HostAccess;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One row's call as one rank makes it: its sizes, its spans and what it should leave in them. */
final class Trial {
  /** Elements of the output that equal elements of one rank's input, or a reduction of all. */
  record Piece(int source, long sourceOffset, long count) {
    static final int REDUCED = -1;
  }

  private static final int BLOCK_ALIGNMENT_BYTES = 16;

  final Communicator comm;
  final HostAccess access;
  final Operation operation;
  final DataType type;
  final ReduceOp op;
  final int root;

  /** The table's count: the elements of one block, where there are blocks. */
  final long count;

  /** The elements of the larger span. */
  final long wholeCount;

  private final int rank;
  private final int ranks;
  private final long[] unevenCounts;

  Trial(
      Communicator comm,
      HostAccess access,
      Operation operation,
      DataType type,
      ReduceOp op,
      int root,
      long requestedBytes) {
    this.comm = comm;
    this.access = access;
    this.operation = operation;
    this.type = type;
    this.op = op;
    this.root = root;
    rank = comm.rank();
    ranks = comm.size();
    long blockBytes = (requestedBytes / ranks) & -BLOCK_ALIGNMENT_BYTES;
    count = (operation.hasBlocks() ? blockBytes : requestedBytes) / type.bytes();
    unevenCounts = unevenCounts(rank);
    wholeCount =
        operation == Operation.ALLTOALLV
            ? Arrays.stream(unevenCounts).sum()
            : operation.hasBlocks() ? count * ranks : count;
  }

  long bytes() {
    return wholeCount * type.bytes();
  }

  /** Returns the bytes that algorithm bandwidth counts. */
  long movedBytes() {
    return operation == Operation.HYPERCUBE ? bytes() - count * type.bytes() : bytes();
  }

  /** Cuts one call's spans from the buffers, starting at an element. */
  Buffers spans(Buffers buffers, long offset, boolean inPlace) {
    Span out = buffers.out().slice(offset, wholeCount);
    // Tutti refuses a send that overlaps its receive.
    Span in =
        inPlace && operation != Operation.SENDRECV ? out : buffers.in().slice(offset, wholeCount);
    long ownBlock = inPlace ? rank * count : 0;
    return switch (operation) {
      case ALL_GATHER, GATHER, HYPERCUBE -> new Buffers(in.slice(ownBlock, count), out);
      case REDUCE_SCATTER, SCATTER -> new Buffers(in, out.slice(ownBlock, count));
      default -> new Buffers(in, out);
    };
  }

  void call(Buffers spans) {
    Span in = spans.in();
    Span out = spans.out();
    switch (operation) {
      case ALL_REDUCE -> comm.allReduce(in, out, op);
      case ALL_GATHER -> comm.allGather(in, out);
      case REDUCE_SCATTER -> comm.reduceScatter(in, out, op);
      case BROADCAST -> broadcast(in, out);
      case REDUCE -> comm.reduce(in, out, op, root);
      case ALLTOALL -> comm.allToAll(in, out);
      case ALLTOALLV -> comm.allToAllV(in, unevenCounts, out, unevenCounts);
      case GATHER -> comm.gather(in, out, root);
      case SCATTER -> comm.scatter(in, out, root);
      case SENDRECV -> comm.sendReceive(in, (rank + 1) % ranks, out, previousRank());
      case HYPERCUBE -> hypercube(in, out);
    }
  }

  /** Returns whether calls can be queued. A GPU's stream keeps collectives in order. */
  boolean canQueue() {
    return access.gpu() != null && !operation.isMessages();
  }

  /** As {@link #call}, without waiting. */
  Work start(Buffers spans) {
    AsyncCalls calls = comm.async();
    Span in = spans.in();
    Span out = spans.out();
    return switch (operation) {
      case ALL_REDUCE -> calls.allReduce(in, out, op);
      case ALL_GATHER -> calls.allGather(in, out);
      case REDUCE_SCATTER -> calls.reduceScatter(in, out, op);
      case BROADCAST -> {
        copyAtRoot(in, out);
        yield calls.broadcast(rank == root ? in : out, root);
      }
      case REDUCE -> calls.reduce(in, out, op, root);
      case ALLTOALL -> calls.allToAll(in, out);
      case ALLTOALLV -> calls.allToAllV(in, unevenCounts, out, unevenCounts);
      case GATHER -> calls.gather(in, out, root);
      case SCATTER -> calls.scatter(in, out, root);
      case SENDRECV, HYPERCUBE -> throw new IllegalStateException(operation + " is not queued");
    };
  }

  /**
   * Returns what this rank's output consists of, in order. It is empty if the rank gets nothing.
   */
  List<Piece> expectedOutput() {
    return switch (operation) {
      case REDUCE, GATHER -> rank == root ? outputOfReceiver() : List.of();
      default -> outputOfReceiver();
    };
  }

  private List<Piece> outputOfReceiver() {
    return switch (operation) {
      case ALL_REDUCE, REDUCE -> List.of(new Piece(Piece.REDUCED, 0, count));
      case REDUCE_SCATTER -> List.of(new Piece(Piece.REDUCED, rank * count, count));
      case BROADCAST -> List.of(new Piece(root, 0, count));
      case SCATTER -> List.of(new Piece(root, rank * count, count));
      case SENDRECV -> List.of(new Piece(previousRank(), 0, count));
      case ALL_GATHER, GATHER, HYPERCUBE -> fromEachRank(source -> new Piece(source, 0, count));
      case ALLTOALL -> fromEachRank(source -> new Piece(source, rank * count, count));
      case ALLTOALLV ->
          fromEachRank(
              source ->
                  new Piece(
                      source,
                      Arrays.stream(unevenCounts(source), 0, rank).sum(),
                      unevenCounts[source]));
    };
  }

  private List<Piece> fromEachRank(IntFunction<Piece> piece) {
    return IntStream.range(0, ranks).mapToObj(piece).toList();
  }

  /** Symmetric, as a call in place requires, and with a mean of {@code count} but for rounding. */
  private long[] unevenCounts(int from) {
    return IntStream.range(0, ranks)
        .mapToLong(to -> 2 * count * ((from + to) % ranks + 1) / (ranks + 1))
        .toArray();
  }

  private int previousRank() {
    return (rank + ranks - 1) % ranks;
  }

  private void broadcast(Span in, Span out) {
    comm.broadcast(rank == root ? in : out, root);
    copyAtRoot(in, out);
  }

  /** As in NCCL, the output of a broadcast's root gets the data too. */
  private void copyAtRoot(Span in, Span out) {
    if (rank == root) {
      copyUnlessInPlace(in, out);
    }
  }

  /** An all-gather by recursive doubling, made of point-to-point calls. */
  private void hypercube(Span in, Span out) {
    copyUnlessInPlace(in, out.slice(rank * count, count));
    for (int held = 1; held < ranks; held *= 2) {
      int peer = rank ^ held;
      Span mine = out.slice((rank & -held) * count, held * count);
      Span theirs = out.slice((peer & -held) * count, held * count);
      comm.sendReceive(mine, peer, theirs, peer);
    }
  }

  private void copyUnlessInPlace(Span from, Span to) {
    if (!from.overlaps(to)) {
      access.copy(from, to);
    }
  }
}
