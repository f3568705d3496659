package dev.tutti.training;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.composite.Composite;
import dev.tutti.composite.ManySpans;
import dev.tutti.composite.Spans;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps the ranks' copies of a model equal, by averaging their gradients while they compute.
 *
 * <p>In each step, declare every parameter's gradient {@link #ready}, in any order, and call {@link
 * #finish}. Parameters are numbered from 0 in the order in which the builder got them. Make no
 * other collective call on the communicator during a step. One thread at a time may use this
 * object.
 *
 * <p>A parameter may lie on a device, and its gradient and bucket then do too.
 */
public final class DataParallel implements AutoCloseable {
  /** What the gradients in a bucket have in common. */
  private record Kind(DataType type, boolean onDevice) {}

  private final Communicator comm;
  private final Arena arena;
  private final List<Span> values;
  private final List<Gradient> gradients;
  private final Reducer reducer;
  private boolean closed;

  private DataParallel(Builder builder) {
    comm = builder.comm;
    arena = comm.newArena();
    values = builder.tensors.stream().map(Tensor::values).toList();
    List<Bucket> buckets = new ArrayList<>();
    gradients = pack(builder, buckets);
    reducer = new Reducer(comm, buckets, builder.hook, builder.averagesOverAllRanks);
  }

  public static Builder builder(Communicator comm) {
    return new Builder(comm);
  }

  /** Fills buckets from the last parameter on. A large tensor gets its own, and needs no copy. */
  private List<Gradient> pack(Builder builder, List<Bucket> buckets) {
    List<Tensor> trained = builder.tensors.stream().filter(Tensor::trained).toList();
    List<Gradient> packed = new ArrayList<>();
    Map<Kind, Bucket> open = new HashMap<>();
    for (int parameter = trained.size() - 1; parameter >= 0; parameter--) {
      Tensor tensor = trained.get(parameter);
      Kind kind = new Kind(tensor.values().type(), tensor.values().device() != null);
      boolean large = tensor.bytes() >= builder.bucketBytes / 4;
      Bucket bucket = open.get(kind);
      if (large || bucket == null || bucket.bytes() + tensor.bytes() > builder.bucketBytes) {
        bucket = new Bucket(buckets.size(), tensor.values(), arena);
        buckets.add(bucket);
        if (!large) {
          open.put(kind, bucket);
        }
      }
      packed.add(bucket.add(parameter, tensor));
    }
    return List.copyOf(packed.reversed());
  }

  /**
   * Returns a parameter's place in its bucket, which is zero at first and valid until {@link
   * #close}. A gradient that is computed there is never copied, and this host's ranks reduce it
   * where it lies.
   */
  public Span gradient(int parameter) {
    return find("gradient", parameter).view();
  }

  /**
   * Declares that {@link #gradient} holds this rank's gradient. Leave it alone until the finish.
   */
  public void ready(int parameter) {
    give("ready", parameter, Gradient::markReady);
  }

  /**
   * Declares a gradient in the caller's own memory, which belongs to this step until the finish and
   * then holds the average.
   */
  public void ready(int parameter, Span gradient) {
    give(
        "ready",
        parameter,
        own -> {
          own.take(gradient);
          own.markReady();
        });
  }

  /**
   * Declares that this rank's batch did not use a parameter, so that it adds zero. The average goes
   * to {@link #gradient}.
   */
  public void unused(int parameter) {
    give(
        "unused",
        parameter,
        own -> {
          own.takeNothing();
          own.markReady();
        });
  }

  /**
   * Adds a batch's gradient to a local sum, with no communication. The sum lies in {@link
   * #gradient}, and counts towards the parameter's next {@link #ready} or {@link #unused}.
   */
  public void accumulate(int parameter, Span gradient) {
    give("accumulate", parameter, own -> own.accumulate(gradient));
  }

  private void give(String method, int parameter, Consumer<Gradient> action) {
    Gradient gradient = find(method, parameter);
    if (gradient.isReady()) {
      throw new IllegalStateException(
          problem(method, gradient.label + " is ready already; finish() the step first"));
    }
    try {
      action.accept(gradient);
    } catch (IllegalArgumentException bad) {
      throw new IllegalArgumentException(problem(method, String.valueOf(bad.getMessage())), bad);
    }
    if (gradient.bucket.isFull()) {
      abortIfThrown(() -> reducer.onFull(gradient.bucket));
    }
  }

  /**
   * Waits until every gradient holds its average, which has the same bits on all ranks.
   *
   * @throws IllegalStateException if a gradient is not ready; the step then stays open
   */
  public void finish() {
    checkOpen("finish");
    for (Gradient gradient : gradients) {
      if (!gradient.isReady()) {
        throw new IllegalStateException(
            problem("finish", gradient.label + " is missing; call ready() or unused() for it"));
      }
    }
    abortIfThrown(
        () -> {
          checkGivenApart();
          reducer.finish();
        });
  }

  /** One buffer that was used for several gradients would hold none of their averages. */
  private void checkGivenApart() {
    List<Gradient> owners = gradients.stream().filter(each -> each.given() != null).toList();
    Spans.checkDisjoint(
        owners.stream().map(each -> Objects.requireNonNull(each.given())).toList(),
        at -> owners.get(at).label + " on rank " + comm.rank());
  }

  /**
   * Waits, on a rank that has run out of batches, until all have. Meanwhile it adds nothing to the
   * others' steps. Every rank must call it, and may then start another epoch.
   *
   * @param update applies a step's averages, which lie in {@link #gradient}, so that this rank's
   *     parameters and optimizer keep up
   */
  public void join(Runnable update) {
    checkBetweenSteps("join");
    while (reducer.awaitStep()) {
      for (Bucket bucket : reducer.order()) {
        bucket.members.forEach(member -> unused(member.parameter));
      }
      finish();
      update.run();
    }
  }

  /** As {@link #join(Runnable)}, but copies the tensors from a rank that took every step. */
  public void join() {
    boolean[] fellBehind = {false};
    join(() -> fellBehind[0] = true);
    broadcast((int) comm.allReduce(fellBehind[0] ? comm.size() : comm.rank(), ReduceOp.MIN));
  }

  /** Copies the root's tensors, frozen ones too, over all other ranks'. */
  public void broadcast(int root) {
    checkBetweenSteps("broadcast");
    ManySpans.forEachParcel(values, parcel -> comm.broadcast(parcel, root));
  }

  /**
   * Frees the buckets. The communicator stays open, but is aborted if a step is under way, since
   * the other ranks would wait for the rest of it.
   */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      try (arena) {
        if (reducer.isInStep()) {
          reducer.abandon();
        }
        reducer.order().forEach(Bucket::settle);
      }
    }
  }

  private void abortIfThrown(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException | Error thrown) {
      comm.abort();
      throw thrown;
    }
  }

  private Gradient find(String method, int parameter) {
    checkOpen(method);
    if (parameter < 0 || parameter >= gradients.size()) {
      throw new IllegalArgumentException(
          problem(method, "parameter is " + parameter + ", but there are " + gradients.size()));
    }
    return gradients.get(parameter);
  }

  private void checkBetweenSteps(String method) {
    checkOpen(method);
    for (Gradient gradient : gradients) {
      if (gradient.isReady() || gradient.isAccumulated()) {
        throw new IllegalStateException(
            problem(method, gradient.label + " has not been averaged; finish() the step first"));
      }
    }
  }

  private void checkOpen(String method) {
    if (closed) {
      throw new IllegalStateException(problem(method, "this DataParallel is closed"));
    }
  }

  private String problem(String method, String what) {
    return method + " on rank " + comm.rank() + ": " + what;
  }

  /** A model's tensors, and how to average their gradients. All ranks must give the same. */
  public static final class Builder {
    private final Communicator comm;
    private final List<Tensor> tensors = new ArrayList<>();
    private long bucketBytes = 4 << 20;
    private BucketHook hook = BucketHook.AVERAGE;
    private boolean averagesOverAllRanks;

    private Builder(Communicator comm) {
      this.comm = comm;
    }

    /** Adds the next parameter, best in the order of the forward pass. No shape means a vector. */
    public Builder parameter(String name, Span values, long... shape) {
      return add(name, values, shape, true);
    }

    /** Adds a tensor that is checked and broadcast, but has no gradient and no number. */
    public Builder frozen(String name, Span values, long... shape) {
      return add(name, values, shape, false);
    }

    private Builder add(String name, Span values, long[] shape, boolean trained) {
      List<Long> sizes =
          shape.length == 0 ? List.of(values.count()) : Arrays.stream(shape).boxed().toList();
      tensors.add(new Tensor(name, values, sizes, trained));
      return this;
    }

    /** Sets a bucket's size, by default 4 MiB. A tensor of a quarter of it is a bucket itself. */
    public Builder bucketBytes(long bytes) {
      bucketBytes = bytes;
      return this;
    }

    /** Sets how a bucket is averaged, by default {@link BucketHook#AVERAGE}. */
    public Builder hook(BucketHook hook) {
      this.hook = Objects.requireNonNull(hook, "hook");
      return this;
    }

    /** Counts ranks that wait in {@link #join} in the divisor too. By default they are left out. */
    public Builder averageOverAllRanks() {
      averagesOverAllRanks = true;
      return this;
    }

    /**
     * Checks that all ranks have the same model, and copies rank 0's values to the others. Every
     * rank must call it.
     *
     * @throws MismatchException naming the first rank and tensor that differ
     */
    public DataParallel build() {
      Optional<MismatchException> mismatch =
          Composite.run(
              comm, "DataParallel", this::check, () -> Agreement.findMismatch(comm, tensors));
      if (mismatch.isPresent()) {
        throw mismatch.get();
      }
      DataParallel parallel = new DataParallel(this);
      parallel.broadcast(0);
      return parallel;
    }

    private String check() {
      if (bucketBytes < 1) {
        throw new IllegalArgumentException(
            "bucketBytes is " + bucketBytes + ", but must be 1 or more");
      }
      tensors.forEach(Tensor::check);
      Tensor.checkOneStream(tensors);
      return "bucketBytes " + bucketBytes + (averagesOverAllRanks ? ", all ranks" : "");
    }
  }
}
