package dev.tutti.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tutti.Collective;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TuningSyntaxTest {
  @ParameterizedTest
  @CsvSource({
    "all_reduce:0-4k=one-shot, ALL_REDUCE, 0, 4096, one-shot",
    "allreduce:1m-2g=two-shot, ALL_REDUCE, 1048576, 2147483648, two-shot",
    "broadcast:64-=chain, BROADCAST, 64, 9223372036854775807, chain",
    "gather_v=flat, GATHER_V, 0, 9223372036854775807, flat"
  })
  void aRuleHasACollectiveSizesAndAnAlgorithm(
      String text, Collective collective, long minBytes, long maxBytes, String algorithm) {
    assertThat(Rule.parseAll(text))
        .singleElement()
        .extracting(Rule::collective, Rule::minBytes, Rule::maxBytes, rule -> rule.algorithm())
        .containsExactly(collective, minBytes, maxBytes, algorithm);
  }

  @ParameterizedTest
  @CsvSource({
    "all_reduce, all_reduce:0-4k=one-shot",
    "all_reduce:4q-=tree, should look like",
    "all_reduce:2k-1k=tree, empty range",
    "all_reduce=psychic, two-shot",
    "reduce_all=tree, all_reduce"
  })
  void aBadRuleIsToldWhatWouldDo(String text, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Rule.parseAll(text))
        .withMessageContaining(message);
  }

  @Test
  void costsKeepTheirDefaultsAndSurviveTheirText() {
    Costs costs = Costs.parse("latency=300,kibibyte=0.5");
    assertThat(costs.of(Costs.Constant.LATENCY)).isEqualTo(300);
    assertThat(costs.of(Costs.Constant.KIBIBYTE)).isEqualTo(0.5);
    assertThat(costs.of(Costs.Constant.STEP)).isEqualTo(Costs.parse("").of(Costs.Constant.STEP));
    assertThat(Costs.parse(costs.text())).isEqualTo(costs);
  }

  @ParameterizedTest
  @ValueSource(strings = {"speed=1", "latency=-1", "latency=nan", "latency"})
  void aBadCostIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Costs.parse(text))
        .withMessageContaining(text);
  }
}
