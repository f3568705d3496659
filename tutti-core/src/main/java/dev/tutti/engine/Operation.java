package dev.tutti.engine;

import dev.tutti.ResultWork;

/** A checked call that can be started without blocking, again and again. */
public interface Operation<T> {
  ResultWork<T> start(long timeoutNanos);
}
