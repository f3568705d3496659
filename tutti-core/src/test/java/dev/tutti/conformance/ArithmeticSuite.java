package dev.tutti.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.conformance.CollectiveSuite.Choice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reductions give the promised bits. */
abstract class ArithmeticSuite extends Suite {
  private static final Set<Collective> REDUCTIONS =
      EnumSet.of(
          Collective.REDUCE,
          Collective.ALL_REDUCE,
          Collective.REDUCE_SCATTER,
          Collective.REDUCE_SCATTER_V,
          Collective.SCAN,
          Collective.EXCLUSIVE_SCAN);

  ArithmeticSuite(IntFunction<Tutti.Builder> jobs) {
    super(jobs);
  }

  private void sweep(int ranks, int items, List<Memory.Kind> kinds, Reference... references) {
    SplittableRandom random = new SplittableRandom(ranks);
    for (Choice choice : Choice.all()) {
      List<Trial> trials = new ArrayList<>();
      for (Collective collective : choice.collectives()) {
        for (Reference each : REDUCTIONS.contains(collective) ? references : new Reference[0]) {
          Problem problem =
              new Problem(collective, each, ranks, items, random.nextBoolean(), random);
          trials.add(new Trial(problem, kinds, random.nextInt()));
        }
      }
      Trial.runAll(job(ranks).algorithms(choice.rules()), ranks, trials);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everyTypeAndOperator(int ranks) {
    SplittableRandom random = new SplittableRandom(ranks);
    List<Trial> trials = new ArrayList<>();
    for (DataType type : DataType.values()) {
      for (ReduceOp op : ReduceOp.BUILT_IN) {
        for (Collective collective : op.supports(type) ? REDUCTIONS : Set.<Collective>of()) {
          Reference reference = new Reference(type, op);
          Problem problem =
              new Problem(collective, reference, ranks, 77, random.nextBoolean(), random);
          trials.add(new Trial(problem, List.of(Memory.Kind.NATIVE), random.nextInt()));
        }
      }
    }
    Trial.runAll(job(ranks), ranks, trials);
  }

  @ParameterizedTest
  @CsvSource({"1,70", "2,70", "3,20001", "6,70", "9,70"})
  void sixteenBitFloatsRoundOnceAndAveragesDivideOnce(int ranks, int count) {
    sweep(
        ranks,
        count,
        Trial.ANY_MEMORY,
        new Reference(DataType.FLOAT16, ReduceOp.SUM),
        new Reference(DataType.BFLOAT16, ReduceOp.AVERAGE),
        new Reference(DataType.FLOAT64, ReduceOp.AVERAGE));
  }

  @ParameterizedTest
  @CsvSource({"1,3,5", "2,3,7001", "5,3,5", "5,256,90", "7,100,3", "9,2,1"})
  void anOperatorThatDoesNotCommuteCombinesWholeItemsInRankOrder(int ranks, int width, int items) {
    sweep(
        ranks,
        items,
        Trial.ANY_MEMORY,
        new Reference(DataType.INT32, Reference.composition(width)));
  }

  @Test
  void lentBlocksAreWidenedAndCutAtItemsToo() {
    SplittableRandom random = new SplittableRandom(1);
    List<Trial> trials = new ArrayList<>();
    for (Reference reference :
        List.of(
            new Reference(DataType.BFLOAT16, ReduceOp.AVERAGE),
            new Reference(DataType.INT32, Reference.composition(3)))) {
      int items = (1100 << 10) / reference.type().bytes() / reference.op().itemWidth();
      Problem problem = new Problem(Collective.ALL_REDUCE, reference, 2, items, true, random);
      trials.add(new Trial(problem, List.of(Memory.Kind.NEW_ARENA), 1));
    }
    Trial.runAll(job(2).algorithms("all_reduce=two-shot"), 2, trials);
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT16", "BFLOAT16", "FLOAT32", "FLOAT64"})
  void minAndMaxTreatNanAndZerosAsMathDoes(DataType type) {
    double[] values = {Double.NaN, -0.0, 0.0, 1, Double.NEGATIVE_INFINITY};
    for (ReduceOp op : List.of(ReduceOp.MIN, ReduceOp.MAX)) {
      Reference reference = new Reference(type, op);
      List<byte[]> inputs = new ArrayList<>();
      for (int period : new int[] {1, 5, 25}) {
        inputs.add(new byte[125 * type.bytes()]);
        ByteBuffer input = Reference.view(inputs.getLast());
        for (int index = 0; index < 125; index++) {
          reference.putReal(input, values[index / period % 5]);
        }
      }
      run(
          3,
          comm -> {
            byte[] data = inputs.get(comm.rank()).clone();
            comm.allReduce(Span.of(data).as(type), op);
            assertThat(data).isEqualTo(reference.reduce(inputs));
          });
    }
  }

  /** A short blocking call takes a path of its own, so the rounds mix it with the general one. */
  @ParameterizedTest
  @CsvSource({"2,100", "3,100", "7,100", "5,20000"})
  void allRanksGetTheSameBitsEveryTimeInAnyForm(int ranks, int count) {
    for (Choice choice : Choice.all()) {
      Set<ByteBuffer> results = ConcurrentHashMap.newKeySet();
      job(ranks)
          .algorithms(choice.rules())
          .runThreads(
              ranks,
              comm -> {
                for (int round = 0; round < 4; round++) {
                  SplittableRandom random = new SplittableRandom(comm.rank());
                  ByteBuffer data = Reference.view(new byte[4 * count]);
                  data.putInt(0x7fc00001 + comm.rank());
                  while (data.hasRemaining()) {
                    data.putFloat(Math.scalb(random.nextFloat(-1, 1), random.nextInt(20)));
                  }
                  Span span = Span.of(data.flip(), DataType.FLOAT32);
                  if ((round >> comm.rank() % 2 & 1) == 0) {
                    comm.allReduce(span, ReduceOp.SUM);
                  } else {
                    comm.async().allReduce(span, ReduceOp.SUM).await();
                  }
                  results.add(data);
                }
              });
      assertThat(results).as(choice.rules()).hasSize(1);
    }
  }
}
