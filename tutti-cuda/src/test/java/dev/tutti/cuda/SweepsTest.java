package dev.tutti.cuda;

import static dev.tutti.DataType.INT32;
import static dev.tutti.ReduceOp.SUM;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.conformance.Trials;
import dev.tutti.device.Pipeline;
import dev.tutti.schedule.Shape;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The conformance suite's trials on device memory, with long blocks and every type. */
@Tag("long")
@ExtendWith(Audit.class)
@ParameterizedClass
@MethodSource("dev.tutti.cuda.Job#few")
class SweepsTest {
  private static final List<Collective> REDUCTIONS =
      Arrays.stream(Collective.values()).filter(each -> Shape.of(each).reduces()).toList();

  @Parameter Job job;

  /** More slices than a pipeline has buffers, and a short last one. */
  @Test
  void blocksOfManySlices() {
    int count = (int) (4 * Pipeline.SLICE_BYTES / Integer.BYTES) + 77;
    for (Collective collective : Collective.values()) {
      Shape shape = Shape.of(collective);
      int blocks = shape.inPerRank() || shape.outPerRank() ? job.ranks() : 1;
      job.run(new Trials(job.ranks(), false).add(collective, INT32, SUM, count / blocks)::run);
    }
  }

  /** NCCL rounds 16-bit floats at each step, and scales an average's terms before it adds them. */
  private Trials everyReduction() {
    boolean ownArithmetic = !job.usesNccl();
    boolean averagesExactly = ownArithmetic || Integer.bitCount(job.ranks()) == 1;
    Trials trials = new Trials(job.ranks(), !ownArithmetic);
    for (DataType type : DataType.values()) {
      for (ReduceOp op : ReduceOp.BUILT_IN) {
        if (op.supports(type) && (averagesExactly || !op.equals(ReduceOp.AVERAGE))) {
          REDUCTIONS.forEach(collective -> trials.add(collective, type, op, 77));
        }
      }
    }
    return trials;
  }

  @Test
  void everyTypeAndOperator() {
    Trials trials = everyReduction();
    for (Collective collective : Collective.values()) {
      for (DataType type : REDUCTIONS.contains(collective) ? new DataType[0] : DataType.values()) {
        trials.add(collective, type, SUM, 5);
      }
    }
    job.run(trials::run);
  }

  @Test
  void aUsersOperatorSeesWholeItemsInOrder() {
    int width = 3;
    int items = (int) (Pipeline.SLICE_BYTES / Integer.BYTES / width) + 5;
    Trials trials = new Trials(job.ranks(), false);
    for (Collective collective : List.of(Collective.ALL_REDUCE, Collective.SCAN)) {
      trials.add(collective, INT32, Trials.usersOperator(width), items);
    }
    trials.add(Collective.REDUCE_SCATTER_V, INT32, Trials.usersOperator(width), items / 2);
    job.run(trials::run);
  }
}
