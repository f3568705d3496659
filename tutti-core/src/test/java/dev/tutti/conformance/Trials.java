package dev.tutti.conformance;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A series of {@link Trial}s, for modules that have memory of their own. */
public final class Trials {
  private final int ranks;
  private final boolean small;
  private final SplittableRandom random;
  private final List<Trial> trials = new ArrayList<>();

  /**
   * Makes an empty one.
   *
   * @param small whether floats are so small that even 16-bit ones combine without rounding
   */
  public Trials(int ranks, boolean small) {
    this.ranks = ranks;
    this.small = small;
    random = new SplittableRandom(ranks);
  }

  /** Returns an operator on items of so many INT32, which does not commute. */
  public static ReduceOp usersOperator(int width) {
    return Reference.composition(width);
  }

  /** Adds a call with blocks of so many items, both in place and not. */
  public Trials add(Collective collective, DataType type, ReduceOp op, int items) {
    for (boolean inPlace : new boolean[] {false, true}) {
      Problem problem =
          new Problem(collective, new Reference(type, op, small), ranks, items, inPlace, random);
      trials.add(new Trial(problem, List.of(), random.nextInt()));
    }
    return this;
  }

  public void run(Communicator comm, Placement placement) throws Exception {
    for (Trial trial : trials) {
      trial.run(comm, (_, _) -> placement);
    }
  }
}
