package dev.tutti.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Tutti;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PairwiseTest {
  @Test
  void everyPairMeetsOnceInTheFewestRounds() {
    for (int players = 2; players <= 65; players++) {
      Tournament tournament = new Tournament(players);
      Set<List<Integer>> met = new HashSet<>();
      for (int round = 0; round < tournament.rounds(); round++) {
        for (int player = 0; player < players; player++) {
          int other = tournament.opponent(player, round);
          if (other != Tournament.NOBODY) {
            assertThat(other).isBetween(0, players - 1).isNotEqualTo(player);
            assertThat(tournament.opponent(other, round)).isEqualTo(player);
            assertThat(met.add(List.of(player, other))).isTrue();
          }
        }
      }
      assertThat(met).hasSize(players * (players - 1));
      assertThat(tournament.rounds()).isEqualTo(players - 1 + players % 2);
    }
  }

  @ParameterizedTest
  @CsvSource({"3, 1, 0.0000001, 6, 0 OK", "4, 2, 1000000, 2, 2 FAILED"})
  void measuresHostsOrElseRanksAndHoldsThemToAMinimum(
      int ranks, int hosts, String minimum, int links, String verdict) {
    Options options = new Options();
    options.parse(List.of("pairwise", "-e", "64K", "--min-bandwidth", minimum));
    Plan plan = Plan.of(options, Map.of());
    StringWriter text = new StringWriter();
    Tutti.builder()
        .set("TUTTI_SIMULATED_HOSTS", hosts)
        .runThreads(
            ranks,
            comm ->
                assertThat(PairwiseReport.run(plan, comm, new PrintWriter(text)))
                    .isEqualTo(verdict.endsWith("OK")));

    assertThat(text.toString().lines().filter(line -> !line.startsWith("#")))
        .hasSize(links)
        .allMatch(line -> line.matches("  \\S+/\\d +-> \\S+/\\d +65536 +[\\d.]+ +[\\d.]+"));
    assertThat(text.toString()).contains("minimum : " + verdict);
  }
}
