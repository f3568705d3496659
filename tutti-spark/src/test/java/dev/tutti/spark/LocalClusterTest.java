package dev.tutti.spark;

import static dev.tutti.ReduceOp.SUM;
import static dev.tutti.spark.Sparks.ranks;
import static dev.tutti.spark.Sparks.sums;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Tutti;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.spi.ToolProvider;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two executor JVMs of two tasks each, without Tutti's JVM flags, and with Spark's encryption. */
@Tag("long")
class LocalClusterTest {
  private static JavaSparkContext spark;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    spark =
        new JavaSparkContext(
            Sparks.conf("local-cluster[2,2,1024]")
                .setJars(
                    new String[] {
                      jarOf(Tutti.class, folder),
                      jarOf(TuttiSpark.class, folder),
                      jarOf(Sparks.class, folder),
                      jarOf(Assertions.class, folder)
                    })
                .setExecutorEnv("JAVA_HOME", jdkThatDropsTuttisFlags(folder))
                .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1")
                .set("spark.authenticate", "true")
                .set("spark.network.crypto.enabled", "true")
                .set("spark.authenticate.secret", "for the test"));
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  /**
   * Ships classes as spark-submit does, so that executors load them beside Spark's, not with it.
   */
  private static String jarOf(Class<?> member, Path folder) throws Exception {
    Path home = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    if (!Files.isDirectory(home)) {
      return home.toString();
    }
    String jar = folder.resolve(member.getSimpleName() + ".jar").toString();
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    assertThat(tool.run(System.out, System.err, "cf", jar, "-C", home.toString(), ".")).isZero();
    return jar;
  }

  /** Spark adds both flags of its own accord, and has no setting against it. */
  private static String jdkThatDropsTuttisFlags(Path folder) throws IOException {
    Path java = Files.createDirectory(folder.resolve("bin")).resolve("java");
    Files.writeString(
        java,
        """
        #!/usr/bin/env bash
        for each; do
          [[ $each == --add-modules=* || $each == --enable-native-access=* ]] || kept+=("$each")
        done
        exec '%s/bin/java' "${kept[@]}"
        """
            .formatted(System.getProperty("java.home")));
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
    return folder.toString();
  }

  private static TuttiSpark<Integer> fourRanks() {
    return TuttiSpark.on(ranks(spark, 4)).waitForSlots(Duration.ofSeconds(100));
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void ranksInTwoJvmsReduceLongArrays(String transport) {
    List<Long> pids =
        fourRanks()
            .set("TUTTI_TRANSPORTS", transport)
            .run(
                (comm, rows) -> {
                  assertThat(ModuleLayer.boot().findModule("jdk.incubator.vector")).isEmpty();
                  int own = rows.next();
                  double[] values = new double[300_000];
                  Arrays.setAll(values, i -> i + own);
                  comm.allReduce(values, SUM);
                  double[] expected = new double[values.length];
                  Arrays.setAll(expected, i -> 4 * i + 6);
                  assertThat(Arrays.mismatch(values, expected)).isNegative();
                  return ProcessHandle.current().pid();
                });
    assertThat(pids.stream().distinct()).hasSize(2).doesNotContain(ProcessHandle.current().pid());
  }

  @Test
  void sparksEncryptionTurnsTlsOn() {
    // Only TLS reads this setting.
    assertThatThrownBy(() -> sums(fourRanks().set("TUTTI_TRUSTSTORE", "no-such-file")))
        .hasMessageContaining("PKCS #12");
  }

  @Test
  void theStageIsRetriedAfterAnExecutorIsKilled() {
    List<Long> attempts =
        fourRanks()
            .run(
                (comm, _) -> {
                  long attempt = TaskContext.get().stageAttemptNumber();
                  comm.barrier();
                  if (attempt == 0 && comm.rank() == 0) {
                    String self = Long.toString(ProcessHandle.current().pid());
                    new ProcessBuilder("bash", "-c", "kill -KILL " + self).start().waitFor();
                  }
                  return comm.allReduce(attempt, SUM);
                });
    assertThat(attempts).containsExactly(4L, 4L, 4L, 4L);
    assertThat(spark.sc().isStopped()).isFalse();
  }

  @Test
  void tooFewSlotsAreRefused() {
    assertThatIllegalStateException()
        .isThrownBy(() -> sums(TuttiSpark.on(ranks(spark, 5)).waitForSlots(Duration.ofMillis(200))))
        .withMessageContainingAll("5 partitions", "add executors");
  }
}
