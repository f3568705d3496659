package dev.tutti.simulation;

import static dev.tutti.simulation.Scenario.TIMEOUT_NANOS;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Work;
import dev.tutti.control.CallLog;
import dev.tutti.control.Signature.Purpose;
import dev.tutti.engine.CollectiveCalls.Sequence;
import dev.tutti.engine.CollectiveCalls.Spec;
import dev.tutti.schedule.Shape;
import dev.tutti.trace.Form;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A collective. Its data depends on all its arguments, so data from a call that differs in any of
 * them is a wrong answer.
 *
 * @param root taken modulo the group's size; a negative one gets the call rejected
 */
record CollectiveCall(Collective collective, int count, DataType type, ReduceOp op, int root)
    implements Step {
  private static final CollectiveCall REJECTED =
      new CollectiveCall(Collective.BROADCAST, 1, DataType.INT64, ReduceOp.SUM, -1);

  static CollectiveCall any(SplittableRandom random, int count) {
    if (random.nextInt(40) == 0) {
      return REJECTED;
    }
    return new CollectiveCall(
        random.nextInt(5) == 0 ? Collective.ALL_REDUCE : Scenario.pick(random, Collective.values()),
        count,
        DataType.INT64,
        Scenario.pick(random, ReduceOp.SUM, ReduceOp.BIT_XOR),
        random.nextInt(16));
  }

  /** Returns a call that a rank might make by mistake for this one. */
  CollectiveCall mistaken(SplittableRandom random) {
    boolean hasData = collective != Collective.BARRIER && root >= 0;
    int mistake = random.nextInt(6);
    if (mistake == 0 && hasData && !shape().variable()) {
      int other = count > 0 && random.nextBoolean() ? 0 : count + random.nextInt(1, 200);
      return new CollectiveCall(collective, other, type, op, root);
    } else if (mistake == 1 && hasData) {
      return new CollectiveCall(collective, count, DataType.UINT64, op, root);
    } else if (mistake == 2 && shape().reduces()) {
      return new CollectiveCall(collective, count, type, ReduceOp.MAX, root);
    } else if (mistake == 3 && hasData && shape().root() != Shape.Root.NONE) {
      return new CollectiveCall(collective, count, type, op, root + 1);
    }
    CollectiveCall other = any(random, count);
    return other.collective == collective ? mistaken(random) : other;
  }

  private Shape shape() {
    return Shape.of(collective);
  }

  @Override
  public Started start(Member member, boolean blocking) {
    Part part = new Part(this, member);
    if (root < 0) {
      return part.reject();
    }
    return new Started(blocking ? part.call() : part.startCall(), part::check);
  }

  /** One rank's arguments and expected output. */
  private static final class Part {
    private final CollectiveCall call;
    private final Member member;
    private final Shape shape;
    private final int rank;
    private final int ranks;
    private final int root;
    private final long number;
    private final long key;
    private final Span in;
    private final Span out;
    private final long[] expected;

    Part(CollectiveCall call, Member member) {
      this.call = call;
      this.member = member;
      shape = call.shape();
      rank = member.rank;
      ranks = member.size();
      root = shape.root() == Shape.Root.NONE ? 0 : call.root % ranks;
      number = member.calls() + 1;
      long arguments = call.collective.ordinal() + 32L * call.type.ordinal() + 1024L * call.op.id();
      key = CallLog.fold(CallLog.fold(CallLog.fold(number, arguments), call.count), root);
      boolean hasData = call.collective != Collective.BARRIER;
      boolean hasIn = hasData && (rank == root || shape.root() != Shape.Root.SENDS);
      boolean hasOut = hasData && (rank == root || shape.root() != Shape.Root.RECEIVES);
      expected = hasOut ? output() : null;
      Span given = hasIn ? member.machine.span(input(), call.type) : null;
      boolean broadcasts = call.collective == Collective.BROADCAST;
      boolean inPlace =
          broadcasts || (call.collective == Collective.ALL_REDUCE && (key + rank) % 2 == 0);
      out =
          inPlace && hasIn
              ? given
              : hasOut ? member.machine.span(new long[expected.length], call.type) : null;
      in = broadcasts ? out : given;
    }

    private int count(int from, int to) {
      int pair = (shape.outPerRank() ? from : 0) + (shape.inPerRank() ? 2 * to : 0);
      return shape.variable() ? call.count * ((call.count + pair) % 3) : call.count;
    }

    private long[] block(int from, int to) {
      return Step.block(
          CallLog.fold(key, 64L * from + (shape.inPerRank() ? to : 0)), count(from, to));
    }

    private long[] input() {
      long[] input = {};
      for (int to = 0; to < (shape.inPerRank() ? ranks : 1); to++) {
        input = concat(input, block(rank, to));
      }
      return input;
    }

    private long[] output() {
      if (shape.root() == Shape.Root.SENDS) {
        return block(root, rank);
      }
      int sources =
          switch (call.collective) {
            case SCAN -> rank + 1;
            case EXCLUSIVE_SCAN -> rank;
            default -> ranks;
          };
      long[] output = new long[shape.reduces() ? count(0, rank) : 0];
      for (int from = 0; from < sources; from++) {
        long[] block = block(from, rank);
        output = shape.reduces() ? combine(output, block) : concat(output, block);
      }
      return output;
    }

    private static long[] concat(long[] first, long[] second) {
      long[] both = Arrays.copyOf(first, first.length + second.length);
      System.arraycopy(second, 0, both, first.length, second.length);
      return both;
    }

    private long[] combine(long[] sum, long[] term) {
      boolean adds = call.op.equals(ReduceOp.SUM);
      boolean flips = call.op.equals(ReduceOp.BIT_XOR);
      for (int i = 0; i < sum.length; i++) {
        sum[i] = adds ? sum[i] + term[i] : flips ? sum[i] ^ term[i] : Math.max(sum[i], term[i]);
      }
      return sum;
    }

    private Spec spec() {
      return new Spec(
          call.collective,
          in,
          out,
          shape.reduces() ? call.op : null,
          root,
          shape.variable() && shape.inPerRank()
              ? IntStream.range(0, ranks).mapToLong(to -> count(rank, to)).toArray()
              : null,
          shape.variable() && shape.outPerRank()
              ? IntStream.range(0, ranks).mapToLong(from -> count(from, rank)).toArray()
              : null);
    }

    Work call() {
      Spec spec = spec();
      if (!shape.variable()) {
        member.collectives.call(call.collective, in, out, spec.op(), root, TIMEOUT_NANOS);
      } else {
        member.collectives.call(
            call.collective,
            in,
            out,
            spec.op(),
            root,
            spec.inCounts(),
            spec.outCounts(),
            TIMEOUT_NANOS);
      }
      return null;
    }

    Work startCall() {
      Sequence<Part> sequence = new Sequence<>(Purpose.ITSELF, spec(), null, () -> this);
      return member.collectives.prepare(Form.ASYNC, () -> sequence).start(TIMEOUT_NANOS);
    }

    Started reject() {
      try {
        member.collectives.call(call.collective, in, out, null, -1, null, null, TIMEOUT_NANOS);
      } catch (IllegalArgumentException rejected) {
        return new Started(null, () -> {});
      }
      throw new AssertionError(member + " was allowed a negative root");
    }

    void check() {
      if (expected != null) {
        Step.expect(out, expected, member, call);
      } else if (call.collective == Collective.BARRIER && member.venue.fewestCalls() < number) {
        throw new AssertionError("a wrong answer: " + member + " left a barrier too soon");
      }
    }
  }
}
