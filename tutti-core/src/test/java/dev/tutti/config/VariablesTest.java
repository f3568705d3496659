package dev.tutti.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VariablesTest {
  @ParameterizedTest
  @CsvSource({"500ms,PT0.5S", "6S,PT6S", "1.5 m,PT90S", "2h,PT2H", "1d,PT24H", "7us,PT0.000007S"})
  void aDurationHasAUnit(String text, Duration expected) {
    assertThat(Variables.duration(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"10", "0s", "-1s", "1e3s", "soon"})
  void aBadValueIsReportedWithItsVariable(String text) {
    Variables variables = new Variables(Map.of("TUTTI_TIMEOUT", text));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> variables.parse("TUTTI_TIMEOUT", "1s", Variables::duration))
        .withMessageContainingAll("TUTTI_TIMEOUT is '" + text + "'", "500ms");
  }

  @Test
  void anEndlessTimeoutDoesNotOverflow() {
    assertThat(Variables.duration("9999999999999999999d").toNanos()).isEqualTo(Variables.MAX_NANOS);
    assertThat(Variables.nanos(ChronoUnit.FOREVER.getDuration())).isEqualTo(Variables.MAX_NANOS);
  }

  @Test
  void aBlankVariableIsNotSet() {
    Variables variables = new Variables(Map.of("BLANK", " ", "PADDED", " OFF "));
    assertThat(variables.parse("BLANK", "3", Variables::wholeNumber)).isEqualTo(3);
    assertThat(variables.parse("PADDED", "on", Variables::onOrOff)).isFalse();
  }
}
