package dev.tutti.schedule;

import dev.tutti.schedule.Operand.Area;
import dev.tutti.schedule.Operand.Block;
import dev.tutti.schedule.Operand.Peer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an algorithm writes one rank's steps with. */
public final class ScheduleBuilder {
  private final Shape shape;
  private final int rank;
  private final int ranks;
  private final int root;
  private final List<Step> steps = new ArrayList<>();
  private boolean inputIsPartial;
  private int lag;

  public ScheduleBuilder(Shape shape, int rank, int ranks, int root) {
    this.shape = shape;
    this.rank = rank;
    this.ranks = ranks;
    this.root = root;
  }

  /**
   * Returns a builder for one of a number of stand-ins, each of which acts for several ranks.
   *
   * @param sums whether a stand-in's input is already a partial result
   */
  public ScheduleBuilder nested(int standIn, int standIns, boolean sums) {
    ScheduleBuilder nested = new ScheduleBuilder(shape, standIn, standIns, 0);
    nested.inputIsPartial = sums;
    return nested;
  }

  public int rank() {
    return rank;
  }

  public int ranks() {
    return ranks;
  }

  /** Returns the root, or 0 for a collective that has none. */
  public int root() {
    return root;
  }

  /** Returns the rank that is {@code distance} further round the ring; negative goes back. */
  public int ahead(int distance) {
    return Math.floorMod(rank + distance, ranks);
  }

  public Block in(int block) {
    return new Block(Area.IN, block, false);
  }

  public Block out(int block) {
    return new Block(Area.OUT, block, false);
  }

  public Block scratch(int block) {
    return new Block(Area.SCRATCH, block, false);
  }

  /** Returns a block of scratch that holds an unfinished reduction. */
  public Block partial(int block) {
    return new Block(Area.SCRATCH, block, true);
  }

  public Peer peer(int peer) {
    return new Peer(peer, false, false, 0, 1);
  }

  /**
   * Returns a message that carries a term of a reduction.
   *
   * @param combined whether that is a partial result, and not just the sender's input
   */
  public Peer term(int peer, boolean combined) {
    return peer(peer).asPartial(combined || inputIsPartial);
  }

  /** Makes the steps that follow run so many slices behind. It must not fall. */
  public void lagBy(int slices) {
    lag = slices;
  }

  /** Makes the steps that follow run one more slice behind. Scratch does not carry over. */
  public void fallBehind() {
    lag++;
  }

  public void copy(Operand source, Operand target) {
    copy(source, List.of(target));
  }

  public void copy(Operand source, List<? extends Operand> targets) {
    reduce(List.of(source), targets);
  }

  public void reduce(List<? extends Operand> sources, Operand target) {
    reduce(sources, List.of(target));
  }

  /** Adds a step, unless it has no target. */
  public void reduce(List<? extends Operand> sources, List<? extends Operand> targets) {
    Block sizedBy = null;
    for (List<? extends Operand> operands : List.of(sources, targets)) {
      for (Operand operand : operands) {
        sizedBy = operand instanceof Block block && block.area() != Area.SCRATCH ? block : sizedBy;
      }
    }
    reduce(sources, targets, sizedBy);
  }

  /** Adds a step that may touch no block of the caller's, but works on the size of one. */
  public void reduce(
      List<? extends Operand> sources, List<? extends Operand> targets, @Nullable Block sizedBy) {
    if (!targets.isEmpty()) {
      steps.add(new Step(List.copyOf(sources), List.copyOf(targets), lag, sizedBy));
    }
  }

  public Schedule build() {
    return new Schedule(shape, rank, steps);
  }
}
