package dev.tutti.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.cli.run.Outcome.Failure;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutcomeTest {
  /** The statuses are those of two ranks and their replacements, in the order that they exit. */
  @ParameterizedTest
  @CsvSource({
    "0, false, 0 0, 0",
    "0, false, 7 0, 7",
    "1, false, 7 0, 0",
    "1, false, 0 7, 0",
    "1, false, 7 9, 7",
    "2, false, 7 9, 7",
    "1, true, 7 0 0, 0",
    "1, true, 7 9 0, 7",
    "2, true, 7 9 0 0, 0",
    "1, true, 0 7, 7"
  })
  void aJobOutlivesSoManyFailures(int maxFailures, boolean replace, String statuses, int expected)
      throws InterruptedException {
    Outcome outcome = new Outcome(2, new Tolerance(maxFailures, replace));
    for (String status : statuses.split(" ", -1)) {
      outcome.rankExited(0, 1, Integer.parseInt(status));
    }
    while (outcome.nextLoss() != null) {}

    assertThat(outcome.failure().map(Failure::status).orElse(0)).isEqualTo(expected);
  }
}
