package dev.tutti.algorithm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Collective;
import dev.tutti.schedule.Algorithm;
import dev.tutti.schedule.Operand;
import dev.tutti.schedule.ScheduleBuilder;
import dev.tutti.schedule.Shape;
import dev.tutti.schedule.Step;
import dev.tutti.schedule.Timing;
import dev.tutti.schedule.Topology;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AlgorithmsTest {
  private static final int SLICES = 5;

  @ParameterizedTest
  @EnumSource
  void eachIsRightFor1To64Ranks(Collective collective) {
    for (int ranks = 1; ranks <= 64; ranks++) {
      for (Algorithm algorithm : Algorithms.of(collective)) {
        verify(collective, algorithm, ranks, ranks <= 12 || ranks % 16 == 1);
      }
    }
  }

  @Tag("long")
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = ".*_V")
  void eachIsRightForLargeJobs(Collective collective) {
    for (int ranks : new int[] {100, 257, 1024}) {
      for (Algorithm algorithm : Algorithms.of(collective)) {
        verify(collective, algorithm, ranks, false);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachIsRightOnUnevenHostsInAnyOrder(Collective collective) {
    for (int seed = 0; seed < 80; seed++) {
      Random random = new Random(seed);
      int hosts = 1 + random.nextInt(9);
      int[] placed = random.ints(1 + random.nextInt(seed < 76 ? 30 : 200), 0, hosts).toArray();
      int racks = 1 + random.nextInt(3);
      Topology topology = Topology.of(placed, host -> "rack" + host % racks);
      for (Algorithm algorithm : Algorithms.following(topology, collective)) {
        verify(collective, algorithm, placed.length, seed < 76);
      }
    }
  }

  private static void verify(
      Collective collective, Algorithm algorithm, int ranks, boolean everyWay) {
    boolean rooted = Shape.of(collective).root() != Shape.Root.NONE;
    List<Integer> roots = ranks > 64 ? List.of(ranks / 3) : List.of(0, ranks / 3, ranks - 1);
    for (int root : rooted ? Set.copyOf(roots) : Set.of(0)) {
      Checker checker = new Checker(collective, algorithm, ranks, root);
      if (collective == Collective.BARRIER) {
        checker.verifyBarrier();
        continue;
      }
      checker.verify(1, ranks % 2 == 1, false);
      for (int way = 0; everyWay && way < 4; way++) {
        checker.verify(SLICES, way % 2 == 1, way >= 2);
      }
    }
  }

  @Test
  void layeredAlgorithmsCrossTheNetworkAsSeldomAsPossible() {
    Topology topology =
        Topology.of(new int[] {0, 1, 2, 1, 0, 2, 2, 1, 0, 3, 3}, host -> host % 2 == 0 ? "a" : "b");
    for (String name :
        List.of("rails-ring", "rails-two-shot", "rails-halving-doubling", "layered-tree")) {
      assertThat(spansCrossing(topology, Collective.ALL_REDUCE, name, topology::hostOf))
          .as(name)
          .isEqualTo(2 * 3);
    }
    assertThat(spansCrossing(topology, Collective.ALL_GATHER, "rails", topology::hostOf))
        .isEqualTo(11 * 3);
    assertThat(spansCrossing(topology, Collective.REDUCE_SCATTER, "rails", topology::hostOf))
        .isEqualTo(11 * 3);
    assertThat(spansCrossing(topology, Collective.BROADCAST, "layered-tree-2", topology::hostOf))
        .isEqualTo(3);
    assertThat(spansCrossing(topology, Collective.BROADCAST, "layered-tree-2", topology::rackOf))
        .isEqualTo(1);
    // The ring changes rack twice, and each of its links carries 2 (4 - 1) / 4 spans.
    assertThat(spansCrossing(topology, Collective.ALL_REDUCE, "rails-ring", topology::rackOf))
        .isEqualTo(3);
  }

  private static double spansCrossing(
      Topology topology, Collective collective, String name, IntUnaryOperator place) {
    Algorithm algorithm =
        Algorithms.following(topology, collective).stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow();
    int blocks = 0;
    for (int rank = 0; rank < topology.ranks(); rank++) {
      for (Step step :
          algorithm.schedule(Shape.of(collective), rank, topology.ranks(), 0).steps()) {
        for (Operand target : step.targets()) {
          blocks +=
              target instanceof Operand.Peer peer
                      && place.applyAsInt(peer.rank()) != place.applyAsInt(rank)
                  ? 1
                  : 0;
        }
      }
    }
    return (double) blocks / algorithm.parts(topology.ranks());
  }

  @Test
  void theCheckerFindsPlantedFaults() {
    assertFault(
        "deadlock",
        s -> {
          s.reduce(List.of(s.in(0), s.peer(s.ahead(1))), s.out(0));
          s.copy(s.in(0), s.peer(s.ahead(1)));
        });
    assertFault("missing or repeated", s -> s.reduce(List.of(s.in(0), s.in(0)), s.out(0)));
    assertFault(
        "out of order",
        s -> {
          s.copy(s.in(0), s.peer(s.ahead(1)));
          s.reduce(List.of(s.in(0), s.peer(s.ahead(1))), s.out(0));
        });
    assertFault(
        "two ends",
        s -> {
          s.copy(s.in(0), s.term(s.ahead(1), true));
          s.reduce(List.of(s.in(0), s.peer(s.ahead(1))), s.out(0));
        });
    assertFault(
        "before it is written",
        s -> {
          s.copy(s.in(0), s.scratch(0));
          s.fallBehind();
          s.copy(s.scratch(0), s.out(0));
        });
  }

  private static void assertFault(String fault, Consumer<ScheduleBuilder> steps) {
    Algorithm faulty =
        new Algorithm() {
          @Override
          public String name() {
            return "faulty";
          }

          @Override
          public void write(ScheduleBuilder schedule) {
            steps.accept(schedule);
          }

          @Override
          public Timing timing(int ranks) {
            return Timing.lockstep(1);
          }
        };
    assertThatThrownBy(
            () -> new Checker(Collective.ALL_REDUCE, faulty, 2, 0).verify(SLICES, false, false))
        .hasMessageContaining(fault);
  }
}
