package dev.tutti.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulatorTest {
  private static final int QUICK_SEEDS = 400;
  private static final int THOROUGH_SEEDS = 4000;

  private static final Simulator SIMULATOR = new Simulator();

  /** Returns the rare things that the seeds saw. */
  private static Set<String> pass(LongStream seeds) {
    Set<String> marks = new HashSet<>();
    seeds
        .mapToObj(SIMULATOR::run)
        .forEach(
            report -> {
              assertThat(report.passed()).withFailMessage(report::toString).isTrue();
              marks.addAll(report.marks());
            });
    return marks;
  }

  @Test
  void everyRankEndsWithTheRightAnswerOrTheRightError() {
    assertThat(pass(LongStream.range(0, QUICK_SEEDS)))
        .contains(
            "MismatchException",
            "PeerFailedException",
            "TuttiTimeoutException",
            "pulled loan",
            "short write",
            "shrink",
            "warning");
  }

  @Test
  @Tag("long")
  void soItDoesInThousandsMoreSeeds() {
    assertThat(pass(LongStream.range(QUICK_SEEDS, THOROUGH_SEEDS)))
        .contains("second shrink", "failed shrink");
  }

  @Test
  void aSeedReplaysExactly() {
    Simulator fresh = new Simulator();
    for (long seed = 40; seed > 0; seed--) {
      Report replay = fresh.run(seed);
      Report original = SIMULATOR.run(seed);
      assertThat(replay.digest()).as("seed %d", seed).isEqualTo(original.digest());
      assertThat(replay.toString()).isEqualTo(original.toString());
    }
  }

  @ParameterizedTest
  @EnumSource
  @Tag("long")
  void findsAPlantedBug(PlantedBug bug) {
    Simulator faulty = new Simulator(bug);
    Optional<Report> found =
        LongStream.range(0, THOROUGH_SEEDS)
            .mapToObj(faulty::run)
            .filter(report -> !report.passed())
            .findFirst();
    assertThat(bug.isPlanted()).as("the call that it leaves out still exists").isTrue();
    assertThat(found).isPresent();
    pass(LongStream.of(found.orElseThrow().seed()));
  }
}
