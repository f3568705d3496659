package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.ResultWork;
import dev.tutti.Tutti;
import dev.tutti.algorithm.Algorithms;
import dev.tutti.schedule.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every algorithm of every collective moves the right bytes, and no others. */
abstract class CollectiveSuite extends Suite {
  private static final Reference INT_SUM = new Reference(DataType.INT32, ReduceOp.SUM);

  /** In ints, around a slot's first line, the smallest slot and the smallest loan. */
  private static final int[] SHORT_COUNTS = {0, 1, 12, 13, 256, 257, 1023, 1024};

  private static final List<List<Memory.Kind>> LENDABLE =
      List.of(List.of(Memory.Kind.NEW_ARENA), List.of(Memory.Kind.NATIVE), Trial.ANY_MEMORY);

  CollectiveSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  /** The collectives that have an n-th algorithm, and the rules that choose it. */
  record Choice(List<Collective> collectives, String rules) {
    static List<Choice> all() {
      List<Choice> choices = new ArrayList<>();
      for (int index = 0; ; index++) {
        List<Collective> collectives = new ArrayList<>();
        StringJoiner rules = new StringJoiner(",");
        for (Collective collective : Collective.values()) {
          if (index < Algorithms.all(Topology.oneHost(1), collective).size()) {
            collectives.add(collective);
            String name = collective.name().toLowerCase(Locale.ROOT);
            rules.add(
                name + "=" + Algorithms.all(Topology.oneHost(1), collective).get(index).name());
          }
        }
        if (collectives.isEmpty()) {
          return choices;
        }
        choices.add(new Choice(collectives, rules.toString()));
      }
    }
  }

  /** Runs what each algorithm of each collective makes of some sizes, in place and not. */
  private void sweep(int ranks, List<List<Memory.Kind>> memories, int... counts) {
    SplittableRandom random = new SplittableRandom(ranks);
    for (Choice choice : Choice.all()) {
      List<Trial> trials = new ArrayList<>();
      for (Collective collective : choice.collectives()) {
        for (int count : counts) {
          for (boolean inPlace : new boolean[] {false, true}) {
            Problem problem = new Problem(collective, INT_SUM, ranks, count, inPlace, random);
            memories.forEach(kinds -> trials.add(new Trial(problem, kinds, random.nextInt())));
          }
        }
      }
      Trial.runAll(job(ranks).algorithms(choice.rules()), ranks, trials);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9})
  void shortBlocks(int ranks) {
    sweep(ranks, List.of(Trial.ANY_MEMORY), ranks <= 3 ? SHORT_COUNTS : new int[] {0, 13, 1025});
  }

  @Test
  void manyRanks() {
    sweep(19, List.of(Trial.ANY_MEMORY), 700);
  }

  @ParameterizedTest
  @CsvSource({"1,40000", "2,16384", "2,16385", "3,50001", "5,20001", "8,12001"})
  void blocksOfASlotOrSeveral(int ranks, int count) {
    sweep(ranks, List.of(Trial.ANY_MEMORY), count);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void blocksLongEnoughToBeLent(int ranks) {
    SplittableRandom random = new SplittableRandom(ranks);
    for (Choice choice : Choice.all()) {
      for (Collective collective : choice.collectives()) {
        // These may cut their span into a block for each rank.
        boolean cuts = collective == Collective.ALL_REDUCE || collective == Collective.REDUCE;
        int count = 131_075 * (cuts ? ranks : 1);
        List<Trial> trials = new ArrayList<>();
        for (boolean inPlace : new boolean[] {false, true}) {
          Problem problem = new Problem(collective, INT_SUM, ranks, count, inPlace, random);
          LENDABLE.forEach(kinds -> trials.add(new Trial(problem, kinds, random.nextInt())));
        }
        Trial.runAll(job(ranks).algorithms(choice.rules()), ranks, trials);
      }
    }
  }

  /** A rank tries lending middling blocks only after several calls, and each decides alone. */
  @Test
  void blocksThatAreLentNowAndThen() {
    sweep(4, LENDABLE, 4200, 4201);
  }

  @Test
  void aRuleChoosesTheAlgorithm() {
    job(4)
        .algorithms("all_reduce:0-4k=two-shot,all_reduce=tree")
        .runThreads(
            4,
            comm ->
                assertThat(Stream.of(4096, 4097))
                    .map(bytes -> comm.explain(Collective.ALL_REDUCE, bytes).getFirst().algorithm())
                    .containsExactly("two-shot", "tree"));
  }

  @Test
  void nobodyLeavesABarrierBeforeAllHaveCome() {
    for (Choice choice : Choice.all()) {
      AtomicInteger arrivals = new AtomicInteger();
      job(9)
          .algorithms(choice.rules())
          .runThreads(
              9,
              comm -> {
                for (int round = 1; round <= 9; round++) {
                  Thread.sleep(comm.rank() == round - 1 ? 2 : 0);
                  arrivals.incrementAndGet();
                  comm.barrier();
                  assertThat(arrivals.get()).isGreaterThanOrEqualTo(9 * round);
                }
              });
    }
  }

  @Test
  void manyCallsOneWayAndThenOneBack() {
    run(
        2,
        comm -> {
          for (int call = 0; call < 400; call++) {
            int root = call / 100 % 2;
            int[] value = {comm.rank() == root ? call : -1};
            comm.broadcast(value, root);
            assertThat(value).containsExactly(call);
          }
        });
  }

  @ParameterizedTest
  @CsvSource({"1,5", "2,5", "3,5", "2,70001", "3,70001"})
  void plainArraysAndValues(int ranks, int length) {
    int sum = ranks * (ranks + 1) / 2;
    run(
        ranks,
        comm -> {
          int own = comm.rank() + 1;
          float[] floats = new float[length];
          double[] doubles = new double[length];
          int[] ints = new int[length];
          long[] longs = new long[length];
          for (int i = 0; i < length; i++) {
            ints[i] = own * i;
            longs[i] = ints[i];
            floats[i] = (float) ints[i];
            doubles[i] = ints[i];
          }
          comm.allReduce(floats, ReduceOp.SUM);
          comm.allReduce(doubles, ReduceOp.AVERAGE);
          comm.allReduce(ints, ReduceOp.MAX);
          comm.broadcast(longs, ranks - 1);
          comm.allReduce(longs, ReduceOp.SUM);
          for (int i = 0; i < length; i += 1 + i / 100) {
            assertThat(floats[i]).isEqualTo((float) (sum * i));
            assertThat(doubles[i]).isEqualTo((double) sum * i / ranks);
            assertThat(ints[i]).isEqualTo(ranks * i);
            assertThat(longs[i]).isEqualTo((long) ranks * ranks * i);
          }
          assertThat(comm.allReduce((long) own, ReduceOp.SUM)).isEqualTo(sum);
          assertThat(comm.allReduce(own / 2.0, ReduceOp.MAX)).isEqualTo(ranks / 2.0);
        });
  }

  @ParameterizedTest
  @CsvSource({"1,9", "2,0", "3,1", "5,40000"})
  void payloadsOfUnknownSize(int ranks, int step) {
    byte[][] payloads = new byte[ranks][];
    for (int rank = 0; rank < ranks; rank++) {
      payloads[rank] = new byte[(rank + 1) % 3 * step];
      new SplittableRandom(rank).nextBytes(payloads[rank]);
    }
    run(
        ranks,
        comm -> {
          byte[] own = payloads[comm.rank()];
          ResultWork<byte[][]> early = comm.async().allGatherBytes(own);
          for (int root = 0; root < ranks; root++) {
            assertThat(comm.broadcastBytes(comm.rank() == root ? own : null, root))
                .isEqualTo(payloads[root])
                .isNotSameAs(own);
          }
          assertThat(early.result()).isDeepEqualTo(payloads);
          try (var call = comm.prepare().allGatherBytes(own)) {
            assertThat(call.start().result()).isDeepEqualTo(payloads);
            assertThat(call.start().result()).isDeepEqualTo(payloads);
          }
        });
  }
}
