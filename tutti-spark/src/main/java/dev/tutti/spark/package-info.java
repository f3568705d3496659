/** Collective communication among the partitions of a Spark job. Start at {@link TuttiSpark}. */
@NullMarked
package dev.tutti.spark;

import org.jspecify.annotations.NullMarked;
