/** Softmax regression on Spark, as an example and as a benchmark. Not a supported API. */
@NullMarked
package dev.tutti.spark.example;

import org.jspecify.annotations.NullMarked;
