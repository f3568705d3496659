package dev.tutti.training;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.Work;
import dev.tutti.training.BucketHook.Completion;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of a step: a roll call, each bucket's, and a vote.
 *
 * <p>The roll call tells ranks that have run out of batches whether there is a step. Only they wait
 * for it. Ranks must start their buckets in one order, so a full bucket waits for those before it.
 * The vote sums the places in which each bucket filled, and gives the next step's order.
 */
final class Reducer {
  /** Sums longs, under a name that no call of the user's can pair with. */
  private static final ReduceOp TALLY = ReduceOp.of("a training step", 1, true, Reducer::add);

  private final Communicator comm;
  private final BucketHook hook;
  private final boolean averagesOverAllRanks;
  private final List<Bucket> order;
  private final List<Completion> started = new ArrayList<>();
  private final long[] working = new long[1];
  private final long[] places;
  private int filled;
  private @Nullable Work rollCall;

  Reducer(Communicator comm, List<Bucket> buckets, BucketHook hook, boolean averagesOverAllRanks) {
    this.comm = comm;
    this.hook = hook;
    this.averagesOverAllRanks = averagesOverAllRanks;
    places = new long[buckets.size()];
    order = new ArrayList<>(buckets);
    // The first guess is that gradients come last parameter first.
    order.sort(Comparator.comparingInt(bucket -> -bucket.members.getLast().parameter));
  }

  private static void add(MemorySegment left, MemorySegment right, int items) {
    for (long i = 0; i < items; i++) {
      left.setAtIndex(JAVA_LONG, i, left.getAtIndex(JAVA_LONG, i) + right.getAtIndex(JAVA_LONG, i));
    }
  }

  boolean isInStep() {
    return rollCall != null;
  }

  /** Answers the roll call as a rank that has no batch, and returns whether another has one. */
  boolean awaitStep() {
    callRoll(false).await();
    if (working[0] == 0) {
      rollCall = null;
    }
    return isInStep();
  }

  private Work callRoll(boolean hasBatch) {
    if (rollCall == null) {
      working[0] = hasBatch ? 1 : 0;
      rollCall = comm.async().allReduce(Span.of(working), TALLY);
    }
    return rollCall;
  }

  /** Notes that a bucket is full, and starts all whose turn has come. */
  void onFull(Bucket bucket) {
    callRoll(true);
    places[bucket.index()] = filled++;
    while (started.size() < order.size() && order.get(started.size()).isFull()) {
      started.add(order.get(started.size()).start(hook, comm));
    }
  }

  /** Completes a step whose buckets are all full. */
  void finish() {
    callRoll(true).await();
    Work vote = comm.async().allReduce(Span.of(places), TALLY);
    int workers = (int) working[0];
    for (int turn = 0; turn < order.size(); turn++) {
      Bucket bucket = order.get(turn);
      started.get(turn).await();
      if (workers < comm.size() && !averagesOverAllRanks) {
        Elementwise.scale(bucket.original(), (double) comm.size() / workers);
      }
      bucket.deliver();
    }
    vote.await();
    order.forEach(Bucket::settle);
    order.sort(Comparator.comparingLong(bucket -> places[bucket.index()]));
    started.clear();
    filled = 0;
    rollCall = null;
  }

  /** Returns the buckets in the order in which they will start. */
  List<Bucket> order() {
    return order;
  }

  /** Fails a step that was left half done, and returns once no call uses the buckets. */
  void abandon() {
    comm.abort();
    try {
      comm.barrier();
    } catch (TuttiException | IllegalStateException failedOrClosed) {
      // A call on a failed group first ends those that are under way, as closing it did.
    }
  }
}
