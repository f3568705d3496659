package dev.tutti.schedule;

import dev.tutti.Collective;
import java.util.Arrays;
import java.util.List;

/**
 * How a collective's spans relate to each other and to the root.
 *
 * @param inPerRank whether {@code in} holds one block for each rank
 * @param outPerRank whether {@code out} does
 * @param variable whether the caller gives the blocks' sizes
 */
public record Shape(
    boolean inPerRank, boolean outPerRank, boolean variable, boolean reduces, Root root) {

  /** The root's part. */
  public enum Root {
    NONE,
    /** Only the root has an {@code in}. */
    SENDS,
    /** Only the root has an {@code out}. */
    RECEIVES
  }

  private static final List<Shape> BY_COLLECTIVE =
      Arrays.stream(Collective.values()).map(Shape::describe).toList();

  public static Shape of(Collective collective) {
    return BY_COLLECTIVE.get(collective.ordinal());
  }

  private static Shape describe(Collective collective) {
    boolean variable = collective.name().endsWith("_V");
    return switch (collective) {
      case BARRIER -> new Shape(false, false, variable, false, Root.NONE);
      case BROADCAST -> new Shape(false, false, variable, false, Root.SENDS);
      case REDUCE -> new Shape(false, false, variable, true, Root.RECEIVES);
      case ALL_REDUCE, SCAN, EXCLUSIVE_SCAN -> new Shape(false, false, variable, true, Root.NONE);
      case ALL_GATHER, ALL_GATHER_V -> new Shape(false, true, variable, false, Root.NONE);
      case REDUCE_SCATTER, REDUCE_SCATTER_V -> new Shape(true, false, variable, true, Root.NONE);
      case ALL_TO_ALL, ALL_TO_ALL_V -> new Shape(true, true, variable, false, Root.NONE);
      case GATHER, GATHER_V -> new Shape(false, true, variable, false, Root.RECEIVES);
      case SCATTER, SCATTER_V -> new Shape(true, false, variable, false, Root.SENDS);
    };
  }

  /** Returns whether either span holds one block for each rank. */
  public boolean perRank() {
    return inPerRank || outPerRank;
  }

  /** Returns whether every rank can tell every block's size from its own arguments. */
  public boolean sizesAreCommon() {
    return !variable || (root == Root.NONE && inPerRank != outPerRank);
  }

  /** Returns the block of {@code out} that an in-place call shares with a block of {@code in}. */
  public int outBlockAt(int inBlock, int rank) {
    if (inPerRank == outPerRank) {
      return inBlock;
    }
    return outPerRank ? rank : inBlock - rank;
  }
}
