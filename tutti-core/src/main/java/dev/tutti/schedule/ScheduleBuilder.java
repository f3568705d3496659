package dev.tutti.schedule;

import dev.tutti.schedule.Operand.Area;
import dev.tutti.schedule.Operand.Block;
import dev.tutti.schedule.Operand.Peer;
import java.util.ArrayList;
import java.util.List;

/** What an algorithm writes one rank's steps with. */
public final class ScheduleBuilder {
  private final Shape shape;
  private final int rank;
  private final int ranks;
  private final int root;
  private final List<Step> steps = new ArrayList<>();
  private int lag;

  public ScheduleBuilder(Shape shape, int rank, int ranks, int root) {
    this.shape = shape;
    this.rank = rank;
    this.ranks = ranks;
    this.root = root;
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

  /** Returns a message that carries an unfinished reduction. */
  public Peer partialPeer(int peer) {
    return peer(peer).asPartial(true);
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
    if (!targets.isEmpty()) {
      steps.add(new Step(List.copyOf(sources), List.copyOf(targets), lag));
    }
  }

  public Schedule build() {
    return new Schedule(shape, rank, steps);
  }
}
