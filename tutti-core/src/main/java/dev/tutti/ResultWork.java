package dev.tutti;

/** A call under way that yields a value. */
public interface ResultWork<T> extends Work {
  /** Waits as {@link #await()} does, and returns the value. */
  T result();
}
