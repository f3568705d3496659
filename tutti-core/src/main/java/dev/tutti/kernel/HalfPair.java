package dev.tutti.kernel;

/** One operator on two arrays of 16-bit floats, in one pass. */
abstract class HalfPair {
  /** Counts are rounded up to a multiple of this, which is one of any vector's lanes. */
  static final int GRAIN = 128;

  /**
   * Writes {@code left op right} either rounded to {@code left}, or as it is to {@code wide}.
   *
   * @return whether it has rounded
   */
  abstract boolean combine(short[] left, short[] right, float[] wide, int count);
}
