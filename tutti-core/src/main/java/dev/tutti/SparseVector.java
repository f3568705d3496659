package dev.tutti;

/**
 * The result of {@link Communicator#sparseAllReduce}: entries in ascending order of index, with no
 * index twice. An element that has no entry is zero, and an entry may be zero too.
 */
public interface SparseVector {
  /** Returns the number of elements in the whole vector. */
  long length();

  /** Returns the number of entries. */
  int count();

  /** Returns the index of an entry, given its number from 0 to {@code count() - 1}. */
  long index(int entry);

  /** Returns the entries' values, in memory that the garbage collector frees. */
  Span values();

  /** Returns whether every element has an entry, so that {@link #values} is the whole vector. */
  default boolean isDense() {
    return count() == length();
  }

  /** Writes the whole vector, zeros too, to a span of its type and length. */
  void copyTo(Span whole);
}
