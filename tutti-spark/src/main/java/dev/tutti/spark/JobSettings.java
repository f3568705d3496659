package dev.tutti.spark;

import java.io.Serializable;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/**
 * What the driver decides for all ranks of one call. It travels inside the task, unlike Spark's
 * properties, which appear in the UI and the event log.
 *
 * @param oneProcess whether Spark runs in local mode
 */
record JobSettings(Map<String, String> variables, Duration meetingTimeout, boolean oneProcess)
    implements Serializable {

  /** The ways in which Spark can be told to encrypt the traffic between its processes. */
  private static final List<String> ENCRYPTION_SWITCHES =
      List.of(
          "spark.ssl.rpc.enabled",
          "spark.network.crypto.enabled",
          "spark.authenticate.enableSaslEncryption",
          "spark.network.sasl.serverAlwaysEncrypt");

  private static final int SECRET_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  static JobSettings of(SparkContext spark, Map<String, String> chosen, Duration meetingTimeout) {
    return new JobSettings(variables(spark.getConf(), chosen), meetingTimeout, spark.isLocal());
  }

  static Map<String, String> variables(SparkConf conf, Map<String, String> chosen) {
    Map<String, String> variables = new HashMap<>();
    byte[] secret = new byte[SECRET_BYTES];
    RANDOM.nextBytes(secret);
    variables.put("TUTTI_SECRET", HexFormat.of().formatHex(secret));
    if (ENCRYPTION_SWITCHES.stream().anyMatch(name -> conf.getBoolean(name, false))) {
      variables.put("TUTTI_TLS", "on");
    }
    variables.putAll(chosen);
    return variables;
  }

  /** Returns these variables on top of this executor's own. */
  Map<String, String> overEnvironment() {
    Map<String, String> all = new HashMap<>(System.getenv());
    all.putAll(variables);
    return all;
  }

  @Override
  public String toString() {
    return "JobSettings" + variables.keySet(); // Never the secret.
  }
}
