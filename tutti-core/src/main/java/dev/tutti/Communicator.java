package dev.tutti;

import dev.tutti.composite.ManySpans;
import dev.tutti.composite.SparseAllReduce;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One rank's end of a group of ranks.
 *
 * <p>Every rank must make the same collective calls in the same order, each with any kind of host
 * memory, or else all with device memory. Where a span holds one block for each rank, the blocks
 * lie packed in rank order. A span that only the root uses is ignored elsewhere and may be null
 * there.
 *
 * <p>A call is <em>in place</em> when {@code in} and {@code out} are the same memory, or when the
 * smaller is this rank's own block of the larger. Any other overlap is refused.
 *
 * <p>A bad argument throws {@link IllegalArgumentException} before any traffic. A rejected
 * collective still counts: the job goes on if every rank was rejected, and otherwise ends in a
 * {@link MismatchException}. After a {@link TuttiException} the call's outputs are undefined and
 * the communicator stays failed.
 *
 * <p>One thread at a time may be in a call; a second gets an {@link IllegalStateException}.
 */
public interface Communicator extends AutoCloseable {
  /** As the source of a receive: a message from any rank will do. */
  int ANY_RANK = -1;

  /** As a source or destination: leave this send or receive out. */
  int NO_RANK = -2;

  /** As the tag of a receive: a message with any tag will do. */
  int ANY_TAG = -1;

  /** As the colour in {@link #split}: this rank joins no group. */
  int NO_COLOR = -1;

  /** Returns this rank's number, from 0 to {@code size() - 1}. */
  int rank();

  /** Returns the number of ranks in the group. */
  int size();

  /** Returns this rank's number among the group's ranks on this host. */
  int localRank();

  /** Returns the number of the group's ranks on this host. */
  int localSize();

  /** Returns where a rank is, and how this one reaches it. The call is local. */
  Peer peer(int rank);

  /**
   * Returns an arena whose memory this host's ranks reach with no copy. The call is local. The
   * memory is zeroed, usable from any thread, and lives until the arena is closed, even beyond this
   * communicator. It is plain private memory where sharing is impossible.
   */
  Arena newArena();

  /** Returns once every rank has called it. */
  void barrier();

  /** Copies the root's {@code data} to every other rank's. */
  void broadcast(Span data, int root);

  void broadcast(float[] data, int root);

  void broadcast(double[] data, int root);

  void broadcast(int[] data, int root);

  void broadcast(long[] data, int root);

  /** Returns a copy of the root's payload, whose size the other ranks need not know. */
  byte[] broadcastBytes(byte @Nullable [] payload, int root);

  /** Combines all ranks' {@code in}, element by element, into the root's {@code out}. */
  void reduce(Span in, @Nullable Span out, ReduceOp op, int root);

  /** Combines all ranks' {@code in}, element by element, into every rank's {@code out}. */
  void allReduce(Span in, Span out, ReduceOp op);

  default void allReduce(Span inOut, ReduceOp op) {
    allReduce(inOut, inOut, op);
  }

  void allReduce(float[] inOut, ReduceOp op);

  void allReduce(double[] inOut, ReduceOp op);

  void allReduce(int[] inOut, ReduceOp op);

  void allReduce(long[] inOut, ReduceOp op);

  double allReduce(double value, ReduceOp op);

  long allReduce(long value, ReduceOp op);

  /**
   * All-reduces many spans in place, as one call. Their types may differ, and they may not overlap.
   * Short ones travel together, and long ones are reduced where they lie.
   */
  default void allReduce(List<Span> inOut, ReduceOp op) {
    ManySpans.allReduce(this, inOut, op);
  }

  /**
   * Sums or averages vectors that are mostly zero, and turns dense where that is cheaper.
   *
   * <p>Each rank's values for an index are added in the order given, and then the ranks' sums in
   * rank order. So the bits depend neither on the way taken nor on the ranks' placement.
   *
   * @param length the number of elements in the whole vector, which all ranks agree on
   * @param indices where this rank's values belong: in any order, and perhaps repeated
   * @param values one for each index, of a type of 32 or 64 bits
   * @param op {@link ReduceOp#SUM} or {@link ReduceOp#AVERAGE}
   */
  default SparseVector sparseAllReduce(long length, long[] indices, Span values, ReduceOp op) {
    return SparseAllReduce.run(this, length, indices, values, op);
  }

  /** Puts rank r's {@code in} in block r of every rank's {@code out}. */
  void allGather(Span in, Span out);

  /** As {@link #allGather}, where rank r gives {@code counts[r]} elements. */
  void allGatherV(Span in, Span out, long[] counts);

  /** Returns every rank's payload by rank. The sizes may differ and need not be known. */
  byte[][] allGatherBytes(byte[] payload);

  /** Combines block r of all ranks' {@code in} into rank r's {@code out}. */
  void reduceScatter(Span in, Span out, ReduceOp op);

  /** As {@link #reduceScatter}, where rank r gets {@code counts[r]} elements. */
  void reduceScatterV(Span in, Span out, long[] counts, ReduceOp op);

  /** Puts block s of rank r's {@code in} in block r of rank s's {@code out}. */
  void allToAll(Span in, Span out);

  /**
   * As {@link #allToAll}, sending {@code inCounts[r]} elements to rank r and receiving {@code
   * outCounts[r]} from it. In place, the two must be equal.
   */
  void allToAllV(Span in, long[] inCounts, Span out, long[] outCounts);

  /** Puts rank r's {@code in} in block r of the root's {@code out}. */
  void gather(Span in, @Nullable Span out, int root);

  /**
   * As {@link #gather}, where rank r gives {@code counts[r]} elements. Only the root needs them.
   */
  void gatherV(Span in, @Nullable Span out, long @Nullable [] counts, int root);

  /** Puts block r of the root's {@code in} in rank r's {@code out}. */
  void scatter(@Nullable Span in, Span out, int root);

  /**
   * As {@link #scatter}, where rank r gets {@code counts[r]} elements. Only the root needs them.
   */
  void scatterV(@Nullable Span in, long @Nullable [] counts, Span out, int root);

  /** Combines the {@code in} of ranks 0 to r into rank r's {@code out}. */
  void scan(Span in, Span out, ReduceOp op);

  /**
   * Combines the {@code in} of ranks 0 to r - 1 into rank r's {@code out}. Rank 0's {@code out} is
   * left as it was.
   */
  void exclusiveScan(Span in, Span out, ReduceOp op);

  /**
   * Sends a message with a tag of 0 or more. It may block until the message is received. Messages
   * from one rank that match the same receive arrive in the order sent.
   */
  void send(Span data, int to, int tag);

  /**
   * Receives a message of the same type as {@code into}, and no longer than it.
   *
   * @param from a rank, or {@link #ANY_RANK}
   * @param tag a tag, or {@link #ANY_TAG}
   */
  Status receive(Span into, int from, int tag);

  /** Sends and receives together, with tag 0. */
  default Status sendReceive(Span data, int to, Span into, int from) {
    return sendReceive(data, to, into, from, 0);
  }

  /** Sends and receives together, so that a cycle of ranks cannot deadlock. */
  Status sendReceive(Span data, int to, Span into, int from, int tag);

  /** Runs a batch, and returns the status of each of its receives in order. */
  List<Status> exchange(Batch batch);

  /** Returns the non-blocking form of these calls. */
  AsyncCalls async();

  /** Returns the persistent form of these calls. */
  PreparedCalls prepare();

  /**
   * Forms one group for each colour, ordered by key and then by rank. Every rank must call it.
   *
   * @param color 0 or more, or {@link #NO_COLOR}
   * @return this rank's new group, or null for {@link #NO_COLOR}
   */
  @Nullable Communicator split(int color, int key);

  /** Forms a group of the given ranks, in that order. Only they call it, with the same list. */
  Communicator subgroup(int... ranks);

  /**
   * Forms a group of the ranks that are left after a failure, in their old order, and closes this
   * one. All of them must call it. It fails this group first, if that has not happened.
   *
   * <p>Left out are the ranks that have died or closed, those that any survivor names, and those
   * that do not call it within the timeout. Leaving out a rank that may be alive takes a majority
   * of this group, and that rank's own {@code shrink} then fails. If a rank dies during the call it
   * is either left out, or the new group fails in turn.
   *
   * @throws TuttiTimeoutException if those left are no majority
   * @throws PeerFailedException if this rank is left out
   */
  Communicator shrink(int... alsoExcluded);

  /**
   * Fails the group at once, with this rank as the cause, unless it has failed or is closed. Any
   * thread may call it, during a call too. It waits for nobody.
   */
  void abort();

  /**
   * Returns, as text for people, what has become of each rank and its latest collectives. Any
   * thread may call it, during a call too.
   */
  String flightRecord();

  /**
   * Returns each member's rank in the group that this one was formed from, or in this one if none.
   */
  int[] parentRanks();

  /**
   * Returns a view of this group whose waits last at most {@code timeout}. Closing it closes both.
   */
  Communicator withTimeout(Duration timeout);

  /**
   * Returns the algorithms that could run a call on this group: first the one that will, then the
   * rest by predicted time. The call is local.
   *
   * @param bytes the size of the call's larger span
   */
  List<Estimate> explain(Collective collective, long bytes);

  /**
   * Returns, as text for people, how collectives on device memory run: the library that takes them,
   * or why they are staged. It is empty until the first has. The call is local.
   */
  Optional<String> devicePath();

  /**
   * Waits for calls under way, checks for a short while that the other ranks made the same calls,
   * and leaves the group. Groups formed from this one stay open. It throws a failure that ended a
   * non-blocking call, unless that failure was already thrown or given to a future.
   */
  @Override
  void close();
}
