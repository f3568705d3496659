package dev.tutti.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobSettingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.ssl.rpc.enabled",
        "spark.network.crypto.enabled",
        "spark.authenticate.enableSaslEncryption",
        "spark.network.sasl.serverAlwaysEncrypt"
      })
  void encryptionFollowsSpark(String name) {
    assertThat(JobSettings.variables(new SparkConf().set(name, "true"), Map.of()))
        .containsEntry("TUTTI_TLS", "on");
    assertThat(JobSettings.variables(new SparkConf().set(name, "false"), Map.of()))
        .doesNotContainKey("TUTTI_TLS");
  }

  @Test
  void eachCallHasItsOwnSecretAndNeverPrintsIt() {
    Map<String, String> first = JobSettings.variables(new SparkConf(), Map.of());
    Map<String, String> second = JobSettings.variables(new SparkConf(), Map.of());
    assertThat(first.get("TUTTI_SECRET")).hasSize(64).isNotEqualTo(second.get("TUTTI_SECRET"));
    assertThat(new JobSettings(first, Duration.ZERO, true).toString())
        .doesNotContain(first.get("TUTTI_SECRET"));
  }
}
