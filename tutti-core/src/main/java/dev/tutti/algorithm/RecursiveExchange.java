package dev.tutti.algorithm;

import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Timing;
import java.util.ArrayList;
import java.util.List;

/**
 * An all-reduce in which teams of up to {@code radix} ranks swap all that they have, and each
 * member combines it in the same order. Every round joins that many teams into one.
 *
 * <pre>
 *   radix 2:   round 1: (0 1) (2 3)    round 2: (0 2) (1 3)
 * </pre>
 *
 * <p>It takes log p rounds, each of which sends the whole span to radix - 1 peers, so it suits
 * short spans. With a radix of p or more it is a single round. Where p does not divide into teams,
 * the first few even ranks hand their input to the next rank and get the result back, which adds
 * two rounds.
 */
record RecursiveExchange(String name, int radix) implements Algorithm {
  @Override
  public void write(ScheduleBuilder s) {
    int players = players(s.ranks());
    int pairs = s.ranks() - players;
    boolean paired = s.rank() < 2 * pairs;
    if (paired && s.rank() % 2 == 0) {
      s.copy(s.in(0), s.term(s.rank() + 1, false));
      s.copy(s.peer(s.rank() + 1), s.out(0));
      return;
    }
    int player = paired ? s.rank() / 2 : s.rank() - pairs;
    List<Operand> sources =
        paired ? List.of(s.term(s.rank() - 1, false), s.in(0)) : List.of(s.in(0));
    for (int stride = 1, size; stride < players; stride *= size) {
      size = Math.min(radix, players / stride);
      boolean partial = sources.size() > 1;
      Operand own = partial ? s.partial(0) : s.in(0);
      List<Operand> targets = new ArrayList<>();
      List<Operand> team = new ArrayList<>();
      int first = player - player / stride % size * stride;
      for (int mate = first; mate < first + size * stride; mate += stride) {
        int peer = mate < pairs ? 2 * mate + 1 : mate + pairs;
        team.add(mate == player ? own : s.term(peer, stride > 1 || mate < pairs));
        if (mate != player) {
          targets.add(s.term(peer, partial));
        }
      }
      if (partial) {
        targets.add(own);
      }
      s.reduce(sources, targets);
      sources = team;
    }
    if (s.ranks() <= radix) {
      s.fallBehind();
    }
    s.reduce(sources, paired ? List.of(s.peer(s.rank() - 1), s.out(0)) : List.of(s.out(0)));
  }

  /** Returns the most ranks that divide into full teams in every round but the last. */
  private int players(int ranks) {
    long power = 1;
    while (power * radix <= ranks) {
      power *= radix;
    }
    return (int) (ranks / power * power);
  }

  @Override
  public Order order() {
    return radix == Algorithms.UNLIMITED ? Order.LEFT_TO_RIGHT : Order.BY_RANK;
  }

  @Override
  public Timing timing(int ranks) {
    int players = players(ranks);
    int rounds = Rounds.toReach(players, radix) + (players < ranks ? 2 : 0);
    return ranks <= radix ? Timing.overlapped(rounds) : Timing.lockstep(rounds);
  }
}
