package dev.tutti.kernel;

/** The condition of every loop over segments. */
final class Loops {
  private Loops() {}

  /**
   * Returns whether {@code index < limit}, in a form that C2 does not take for a counted loop.
   *
   * <p>In a counted loop, JDK 25 hoists a segment's owner check out of its null test. That traps on
   * each segment that is not confined, and the same code is compiled again a hundred times, while
   * boxed vectors run 100 times slower.
   */
  static boolean below(long index, long limit) {
    return Long.compareUnsigned(index, limit) < 0;
  }
}
