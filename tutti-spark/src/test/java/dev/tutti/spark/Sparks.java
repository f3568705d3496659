package dev.tutti.spark;

import dev.tutti.ReduceOp;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Starts Spark for the tests. SPARK_LOCAL_IP, from the pom, keeps its sockets on loopback. */
public final class Sparks {
  private Sparks() {}

  public static SparkConf conf(String master) {
    return new SparkConf()
        .setMaster(master)
        .setAppName("test")
        .set("spark.ui.enabled", "false")
        .set("spark.master.rest.enabled", "false")
        .set("spark.sql.warehouse.dir", "target/warehouse")
        .set("spark.stage.maxConsecutiveAttempts", "2");
  }

  public static SparkSession local() {
    return SparkSession.builder().config(conf("local[4]")).getOrCreate();
  }

  public static JavaSparkContext context(SparkSession spark) {
    return JavaSparkContext.fromSparkContext(spark.sparkContext());
  }

  /** Returns partitions that each hold their own number. */
  static JavaRDD<Integer> ranks(JavaSparkContext spark, int count) {
    return spark.parallelize(IntStream.range(0, count).boxed().toList(), count);
  }

  /** Returns what each rank finds to be the sum of all rows. */
  static List<Long> sums(TuttiSpark<Integer> job) {
    return job.run(
        (comm, rows) -> {
          long sum = 0;
          while (rows.hasNext()) {
            sum += rows.next();
          }
          return comm.allReduce(sum, ReduceOp.SUM);
        });
  }
}
