package dev.tutti.algorithm;

/**
 * What a block holds, as hashes of how it came about.
 *
 * @param block which block of the input it came from
 * @param terms a hash of the inputs that went into it, in any order
 * @param sequence a hash of those inputs in their order, with any brackets
 * @param scale what {@code sequence} is multiplied by to append this one
 * @param tree a hash of the whole expression
 * @param rounded whether it has been through a step that finishes a reduction
 */
record Symbol(int block, long terms, long sequence, long scale, long tree, boolean rounded) {
  private static final long BASE = 0x2545f4914f6cdd1dL;

  static Symbol input(int rank, int block, int slice) {
    long hash = mix(mix(mix(rank) + block) + slice);
    return new Symbol(block, hash, hash, BASE, hash, false);
  }

  Symbol combine(Symbol right) {
    if (rounded || right.rounded) {
      throw new AssertionError("a finished value is combined again");
    }
    return new Symbol(
        block,
        terms + right.terms,
        sequence * right.scale + right.sequence,
        scale * right.scale,
        mix(mix(tree) + right.tree),
        false);
  }

  Symbol finish() {
    return new Symbol(block, terms, sequence, scale, tree, true);
  }

  private static long mix(long value) {
    long mixed = (value + 1) * 0x9e3779b97f4a7c15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xbf58476d1ce4e5b9L;
    return mixed ^ (mixed >>> 29);
  }
}
