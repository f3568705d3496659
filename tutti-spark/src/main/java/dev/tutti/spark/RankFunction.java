package dev.tutti.spark;

import dev.tutti.Communicator;
import java.io.Serializable;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** What each rank does with its partition. The communicator is closed for it when the task ends. */
@FunctionalInterface
public interface RankFunction<T, R extends @Nullable Object> extends Serializable {
  R call(Communicator comm, Iterator<T> rows) throws Exception;
}
