package dev.tutti.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs a Scala caller, whose lambdas name no types. */
@Tag("long")
class ScalaTest {
  @Test
  void takesLambdasOnRddsAndDatasets(@TempDir Path classes) throws Exception {
    Path source =
        Files.writeString(
            classes.resolve("Sums.scala"),
            """
            import dev.tutti.ReduceOp.SUM
            import dev.tutti.spark.TuttiSpark
            import scala.jdk.CollectionConverters._

            object Sums {
              def of(spark: org.apache.spark.sql.SparkSession): String = {
                val rdd = spark.sparkContext.parallelize(1L to 100L, 2)
                val sums = TuttiSpark.on(rdd).run((comm, rows) => comm.allReduce(rows.asScala.sum, SUM))
                val frame = spark.range(0, 10, 1, 3).toDF()
                val counts = TuttiSpark.on(frame).run { (comm, rows) =>
                  comm.allReduce(rows.asScala.map(_.getLong(0)).sum, SUM)
                }
                (sums.asScala ++ counts.asScala).mkString(" ")
              }
            }
            """);
    String[] arguments = {"-usejavacp", "-d", classes.toString(), source.toString()};
    assertThat(scala.tools.nsc.Main.process(arguments)).as("compiles").isTrue();

    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, usual)) {
      thread.setContextClassLoader(loader); // A new executor finds the classes through it.
      try (SparkSession session = Sparks.local()) {
        assertThat(
                loader.loadClass("Sums").getMethod("of", SparkSession.class).invoke(null, session))
            .isEqualTo("5050 5050 45 45 45");
      }
    } finally {
      thread.setContextClassLoader(usual);
    }
  }
}
