package dev.tutti.algorithm;

import static dev.tutti.algorithm.SymbolicRun.check;

import dev.tutti.Collective;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Algorithm.Order;
import dev.tutti.schedule.Schedule;
import dev.tutti.schedule.Shape;
import java.util.List;
import java.util.stream.IntStream;

/** Verifies that an algorithm's schedules compute their collective, for one rank count and root. */
final class Checker {
  private final Collective collective;
  private final Shape shape;
  private final Algorithm algorithm;
  private final int ranks;
  private final int root;
  private final List<Schedule> schedules;

  Checker(Collective collective, Algorithm algorithm, int ranks, int root) {
    this.collective = collective;
    this.algorithm = algorithm;
    this.ranks = ranks;
    this.root = root;
    shape = Shape.of(collective);
    schedules =
        IntStream.range(0, ranks)
            .mapToObj(rank -> algorithm.schedule(shape, rank, ranks, root))
            .toList();
  }

  void verify(int slices, boolean inPlace, boolean lends) {
    try {
      schedules.forEach(Checker::checkLagsNeverFall);
      SymbolicRun run = new SymbolicRun(schedules, algorithm, slices, inPlace, lends);
      for (int rank = 0; rank < ranks; rank++) {
        if (shape.root() != Shape.Root.SENDS || rank == root) {
          run.fill(rank, shape.inPerRank() ? ranks : algorithm.parts(ranks));
        }
      }
      run.run();
      for (int slice = 0; slice < slices; slice++) {
        checkOutputs(run, slice);
      }
    } catch (AssertionError fault) {
      throw new AssertionError(
          "%s %s, %d ranks, root %d, %d slices, in place %b, loans %b: %s"
              .formatted(
                  collective,
                  algorithm.name(),
                  ranks,
                  root,
                  slices,
                  inPlace,
                  lends,
                  fault.getMessage()),
          fault);
    }
  }

  private static void checkLagsNeverFall(Schedule schedule) {
    for (int index = 1; index < schedule.steps().size(); index++) {
      check(
          schedule.steps().get(index - 1).lag() <= schedule.steps().get(index).lag(),
          "a lag falls");
    }
  }

  private void checkOutputs(SymbolicRun run, int slice) {
    int blocks = shape.outPerRank() ? ranks : algorithm.parts(ranks);
    for (int block = 0; block < blocks; block++) {
      Symbol whole = shape.reduces() ? fold(ranks, block, slice) : null;
      for (int rank = 0; rank < ranks; rank++) {
        if (hasOutput(rank)) {
          checkOutput(run, rank, block, slice, whole);
        }
      }
    }
  }

  private boolean hasOutput(int rank) {
    return (shape.root() != Shape.Root.RECEIVES || rank == root)
        && !(collective == Collective.BROADCAST && rank == root)
        && !(collective == Collective.EXCLUSIVE_SCAN && rank == 0);
  }

  private void checkOutput(SymbolicRun run, int rank, int block, int slice, Symbol whole) {
    Symbol got = run.output(rank, block, slice);
    if (!shape.reduces()) {
      int source = shape.root() == Shape.Root.SENDS ? root : block;
      check(
          got.equals(Symbol.input(source, shape.inPerRank() ? rank : 0, slice)),
          "a block is misplaced");
      return;
    }
    Symbol expected =
        switch (collective) {
          case SCAN -> fold(rank + 1, block, slice);
          case EXCLUSIVE_SCAN -> fold(rank, block, slice);
          case REDUCE_SCATTER, REDUCE_SCATTER_V -> fold(ranks, rank, slice);
          default -> whole;
        };
    check(got.terms() == expected.terms(), "a term is missing or repeated");
    check(got.rounded() || got.tree() == expected.terms(), "a result is not finished");
    check(
        algorithm.order() == Order.ANY
            || (got.sequence() == expected.sequence() && algorithm.widestMessage(ranks) == 1),
        "terms are out of order");
    check(
        algorithm.order() != Order.LEFT_TO_RIGHT || got.tree() == expected.tree(),
        "terms are bracketed");
    check(
        collective != Collective.ALL_REDUCE || got.tree() == run.output(0, block, slice).tree(),
        "ranks differ");
  }

  private static Symbol fold(int count, int block, int slice) {
    return IntStream.range(0, count)
        .mapToObj(rank -> Symbol.input(rank, block, slice))
        .reduce(Symbol::combine)
        .orElseThrow();
  }

  /** Verifies a barrier: no rank's last step can run before every rank's first. */
  void verifyBarrier() {
    SymbolicRun run = new SymbolicRun(schedules, algorithm, 1, false, false);
    IntStream.range(0, ranks).forEach(rank -> run.fill(rank, 1));
    run.run();
    IntStream.range(0, ranks)
        .forEach(
            rank ->
                check(
                    run.heardOf(rank) == ranks,
                    algorithm.name() + " lets one of " + ranks + " ranks leave early"));
  }
}
