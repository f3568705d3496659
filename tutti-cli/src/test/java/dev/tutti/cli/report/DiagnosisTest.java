package dev.tutti.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTest {
  /** Healthy links vary from 8 to 10 GB/s, and slow ones carry 1. */
  private static List<String> findings(int hosts, BiPredicate<Integer, Integer> slow) {
    List<Link> links = new ArrayList<>();
    for (int from = 0; from < hosts; from++) {
      for (int to = 0; to < hosts; to++) {
        if (from != to) {
          links.add(
              new Link("h" + from, "h" + to, 1, 1, slow.test(from, to) ? 1 : 8 + (from + to) % 3));
        }
      }
    }
    return new Diagnosis(links)
        .findings().stream().map(each -> each.replaceAll(" at 1.00 GB/s.*", "")).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 5, 64})
  void blamesAHostOnlyForWhatMostOfItsPeersSee(int hosts) {
    assertThat(findings(hosts, (_, _) -> false)).isEmpty();
    assertThat(findings(hosts, (from, to) -> from + to == 1))
        .containsExactly("Slow link: h0 -> h1", "Slow link: h1 -> h0");
    assertThat(findings(hosts, (from, _) -> from == 2)).containsExactly("Slow host: h2 sends");
    assertThat(findings(hosts, (from, to) -> from == 2 || to == 2))
        .containsExactly("Slow host: h2 sends", "Slow host: h2 receives");
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 64})
  void tellsSeveralFaultsApart(int hosts) {
    assertThat(findings(hosts, (from, to) -> from == 1 || to == 4 || (from == 2 && to == 3)))
        .containsExactlyInAnyOrder(
            "Slow host: h1 sends", "Slow host: h4 receives", "Slow link: h2 -> h3");
  }
}
