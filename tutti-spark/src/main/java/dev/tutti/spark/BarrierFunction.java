package dev.tutti.spark;

import dev.tutti.Communicator;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.BarrierTaskContext;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;

/** What travels to the executors: it runs the user's function, and keys the results by rank. */
record BarrierFunction<T, R extends @Nullable Object>(
    RankFunction<T, Iterator<R>> function, JobSettings settings)
    implements Function1<
            scala.collection.Iterator<T>, scala.collection.Iterator<Tuple2<Integer, R>>>,
        Serializable {

  @Override
  public scala.collection.Iterator<Tuple2<Integer, R>> apply(scala.collection.Iterator<T> rows) {
    Communicator comm = RankTask.join(BarrierTaskContext.get(), settings);
    Integer rank = comm.rank();
    try {
      return CollectionConverters.asScala(function.call(comm, CollectionConverters.asJava(rows)))
          .map(result -> new Tuple2<>(rank, result));
    } catch (Exception e) {
      throw ExceptionUtils.asRuntimeException(e); // Unwrapped: Spark acts on an exception's type.
    }
  }
}
