package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collective;
import dev.tutti.Collectives;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.PreparedCall;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.Work;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiFunction;

/**
 * A problem, and how the ranks go about it. The seed chooses each rank's form of the call, its
 * alignment and, among the given kinds, its memory.
 */
record Trial(Problem problem, List<Memory.Kind> kinds, long seed) {
  static final List<Memory.Kind> ANY_MEMORY = List.of(Memory.Kind.values());

  private static final int MARGIN_BYTES = 128;
  private static final byte UNTOUCHED = 0x5a;

  enum Form {
    BLOCKING,
    ASYNC,
    PREPARED
  }

  /** Memory, and what it should hold before and after the call, margins and all. */
  @SuppressWarnings("ArrayRecordComponent") // Regions are never compared.
  private record Region(Placement placement, Span memory, int margin, byte[] before, byte[] after) {
    void reset() {
      placement.copy(Span.of(before), memory);
    }

    long firstWrongByte() {
      byte[] found = new byte[after.length];
      placement.copy(memory, Span.of(found));
      return Arrays.mismatch(found, after);
    }
  }

  /** Runs trials one after another in one job. */
  static void runAll(Tutti.Builder job, int ranks, List<Trial> trials) {
    job.runThreads(
        ranks,
        comm -> {
          try (Memory memory = new Memory(comm)) {
            for (Trial trial : trials) {
              trial.run(comm, memory);
            }
          }
        });
  }

  void run(Communicator comm, Memory memory) throws Exception {
    run(
        comm,
        (form, random) ->
            bytes -> Span.of(memory.allocate(kind(form, random), bytes), DataType.INT8));
  }

  private Memory.Kind kind(Form form, SplittableRandom random) {
    Memory.Kind kind = kinds.get(random.nextInt(kinds.size()));
    return kind == Memory.Kind.CONFINED && form != Form.BLOCKING ? Memory.Kind.NATIVE : kind;
  }

  void run(Communicator comm, BiFunction<Form, SplittableRandom, Placement> placements)
      throws Exception {
    int rank = comm.rank();
    SplittableRandom random = new SplittableRandom(seed + rank);
    Form form = Form.values()[random.nextInt(Form.values().length)];
    Placement placement = placements.apply(form, random);
    byte[] input = problem.inputs.get(rank);
    byte[] output = problem.outputs.get(rank);
    int inBytes = input == null ? 0 : input.length;
    boolean keepsOut = problem.collective == Collective.EXCLUSIVE_SCAN && output == null;
    int outBytes = output != null ? output.length : keepsOut ? inBytes : 0;

    boolean shares = problem.inPlace && input != null && (output != null || keepsOut);
    Region from = allocate(placement, shares ? Math.max(inBytes, outBytes) : inBytes, random);
    Region to = shares ? from : allocate(placement, outBytes, random);
    int ownBlock = shares ? problem.start(problem.counts, rank) : 0;
    int inAt = from.margin() + (inBytes < outBytes ? ownBlock : 0);
    int outAt = to.margin() + (outBytes < inBytes ? ownBlock : 0);
    if (input != null) {
      System.arraycopy(input, 0, from.before(), inAt, inBytes);
      System.arraycopy(input, 0, from.after(), inAt, inBytes);
    }
    if (output != null) {
      System.arraycopy(output, 0, to.after(), outAt, outBytes);
    }
    Span in = input == null ? null : span(from, inAt, inBytes);
    Span out = output == null && !keepsOut ? null : span(to, outAt, outBytes);

    Object[] arguments = arguments(in, out, rank);
    PreparedCall<?> prepared =
        form == Form.PREPARED ? (PreparedCall<?>) invoke(comm.prepare(), arguments) : null;
    for (int round = 0; round < 2; round++) {
      from.reset();
      to.reset();
      switch (form) {
        case BLOCKING -> invoke(comm, arguments);
        case ASYNC -> ((Work) invoke(comm.async(), arguments)).await();
        case PREPARED -> prepared.start().await();
      }
      assertThat(new long[] {from.firstWrongByte(), to.firstWrongByte()})
          .as("first wrong bytes around in and out on %s, %s, %s", comm, form, this)
          .containsOnly(-1);
    }
  }

  private Region allocate(Placement placement, int bytes, SplittableRandom random)
      throws IOException {
    byte[] blank = new byte[bytes + MARGIN_BYTES];
    Arrays.fill(blank, UNTOUCHED);
    Span memory = placement.allocate(blank.length);
    int margin = random.nextInt(1, 9) * problem.reference.type().bytes();
    return new Region(placement, memory, margin, blank, blank.clone());
  }

  private Span span(Region region, int at, int bytes) {
    return region.memory().slice(at, bytes).as(problem.reference.type());
  }

  private Object[] arguments(Span in, Span out, int rank) {
    ReduceOp op = problem.reference.op();
    int root = problem.root;
    long[] counts = problem.counts;
    long[] received = Arrays.stream(problem.sent).mapToLong(row -> row[rank]).toArray();
    return switch (problem.collective) {
      case BARRIER -> new Object[] {};
      case BROADCAST -> new Object[] {rank == root ? in : out, root};
      case REDUCE -> new Object[] {in, out, op, root};
      case ALL_REDUCE, REDUCE_SCATTER, SCAN, EXCLUSIVE_SCAN -> new Object[] {in, out, op};
      case ALL_GATHER, ALL_TO_ALL -> new Object[] {in, out};
      case ALL_GATHER_V -> new Object[] {in, out, counts};
      case REDUCE_SCATTER_V -> new Object[] {in, out, counts, op};
      case ALL_TO_ALL_V -> new Object[] {in, problem.sent[rank], out, received};
      case GATHER, SCATTER -> new Object[] {in, out, root};
      case GATHER_V -> new Object[] {in, out, rank == root ? counts : null, root};
      case SCATTER_V -> new Object[] {in, rank == root ? counts : null, out, root};
    };
  }

  /** The three forms have the same methods, but no interface in common. */
  private Object invoke(Object calls, Object[] arguments) throws Exception {
    String name = problem.collective.methodName();
    Class<?> form = calls instanceof Communicator ? Communicator.class : Collectives.class;
    for (Method method : form.getMethods()) {
      if (method.getName().equals(name)
          && method.getParameterCount() == arguments.length
          && (arguments.length == 0 || method.getParameterTypes()[0] == Span.class)) {
        return method.invoke(calls, arguments);
      }
    }
    throw new NoSuchMethodException(name);
  }
}
