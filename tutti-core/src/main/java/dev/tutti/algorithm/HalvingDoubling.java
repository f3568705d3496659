package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;

/**
 * Cuts the span into p blocks, and runs {@link CirculantReduceScatter} and then {@link
 * BruckAllGather} on them. This is Rabenseifner's all-reduce, for any p.
 *
 * <p>It takes 2 log p rounds, and a rank sends under twice the span, which is optimal.
 */
record HalvingDoubling() implements Algorithm {
  @Override
  public String name() {
    return "halving-doubling";
  }

  @Override
  public void write(ScheduleBuilder s) {
    CirculantReduceScatter.reduceOwnBlock(s, s.out(s.rank()));
    BruckAllGather.shareOwnBlock(s);
  }

  @Override
  public int parts(int ranks) {
    return ranks;
  }

  @Override
  public int widestMessage(int ranks) {
    return Math.max(1, ranks / 2);
  }

  @Override
  public Order order() {
    return Order.ANY;
  }

  @Override
  public Timing timing(int ranks) {
    return Timing.lockstep(2 * Rounds.toReach(ranks, 2));
  }
}
