package dev.tutti.transfer;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Blocks that have been checked once, to be used many times or chosen by index. It is immutable.
 */
public final class BlockList {
  /** The most blocks in a list. */
  public static final int MAX_SIZE = 1 << 24;

  private final int size;

  // A single entry stands for all blocks. Copying evicts these tables, so each look at one is slow.
  private final Region[] regions;
  private final long[] lengths;

  /** Null if the blocks divide their region. */
  private final long @Nullable [] offsets;

  private BlockList(int size, Region[] regions, long[] lengths, long @Nullable [] offsets) {
    this.size = size;
    this.regions = regions;
    this.lengths = lengths;
    this.offsets = offsets;
  }

  public static BlockList of(Block... blocks) {
    return of(List.of(blocks));
  }

  public static BlockList of(List<Block> blocks) {
    Builder list = new Builder(checkSize(blocks.size()));
    blocks.forEach(block -> list.add(block.region(), block.offset(), block.bytes()));
    return list.build();
  }

  static BlockList dividing(Region region, long blockBytes) {
    if (blockBytes <= 0) {
      throw new IllegalArgumentException("a block's size must be above zero, not " + blockBytes);
    }
    int size = checkSize(region.byteSize() / blockBytes);
    return new BlockList(size, new Region[] {region}, new long[] {blockBytes}, null);
  }

  private static int checkSize(long size) {
    if (size > MAX_SIZE) {
      throw new IllegalArgumentException(
          "a list may have %d blocks, not %d".formatted(MAX_SIZE, size));
    }
    return (int) size;
  }

  public int size() {
    return size;
  }

  public Block get(int index) {
    return new Block(region(check(index)), offset(index), bytes(index));
  }

  /** Returns the blocks at some indices, in that order. */
  public BlockList select(int... indices) {
    int count = checkSize(indices.length);
    Region[] chosenRegions = regions.length == 1 ? regions : new Region[count];
    long[] chosenLengths = lengths.length == 1 ? lengths : new long[count];
    long[] chosenOffsets = new long[count];
    for (int at = 0; at < count; at++) {
      int index = check(indices[at]);
      chosenOffsets[at] = offset(index);
      if (regions.length > 1) {
        chosenRegions[at] = regions[index];
      }
      if (lengths.length > 1) {
        chosenLengths[at] = lengths[index];
      }
    }
    return new BlockList(count, chosenRegions, chosenLengths, chosenOffsets);
  }

  private int check(int index) {
    if (index < 0 || index >= size) {
      throw new IllegalArgumentException("a list of %d has no block %d".formatted(size, index));
    }
    return index;
  }

  Region region(int index) {
    return regions[regions.length == 1 ? 0 : index];
  }

  long offset(int index) {
    return offsets == null ? index * lengths[0] : offsets[index];
  }

  long bytes(int index) {
    return lengths[lengths.length == 1 ? 0 : index];
  }

  /** Returns whether a block starts where the one before it ends. */
  boolean follows(int index) {
    return offset(index) == offset(index - 1) + bytes(index - 1)
        && region(index).equals(region(index - 1));
  }

  /** Returns the first index at which a list of the same size has another length, or -1. */
  int mismatch(BlockList other) {
    for (int index = 0; index < Math.max(lengths.length, other.lengths.length); index++) {
      if (bytes(index) != other.bytes(index)) {
        return index;
      }
    }
    return -1;
  }

  /** Returns each region once. */
  List<Region> distinctRegions() {
    Set<Region> distinct = new LinkedHashSet<>();
    for (int index = 0; index < regions.length; index++) {
      if (index == 0 || !regions[index].equals(regions[index - 1])) {
        distinct.add(regions[index]);
      }
    }
    return List.copyOf(distinct);
  }

  /** Collects blocks that are known to lie within their regions. */
  static final class Builder {
    private Region[] regions;
    private long[] lengths;
    private long[] offsets;
    private int size;
    private boolean regionsDiffer;
    private boolean lengthsDiffer;

    Builder(int expected) {
      regions = new Region[Math.max(expected, 1)];
      lengths = new long[regions.length];
      offsets = new long[regions.length];
    }

    void add(Region region, long offset, long bytes) {
      if (size == offsets.length) {
        regions = Arrays.copyOf(regions, 2 * size);
        lengths = Arrays.copyOf(lengths, 2 * size);
        offsets = Arrays.copyOf(offsets, 2 * size);
      }
      regions[size] = region;
      lengths[size] = bytes;
      offsets[size++] = offset;
      regionsDiffer |= !region.equals(regions[0]);
      lengthsDiffer |= bytes != lengths[0];
    }

    BlockList build() {
      return new BlockList(
          size,
          Arrays.copyOf(regions, regionsDiffer ? size : Math.min(size, 1)),
          Arrays.copyOf(lengths, lengthsDiffer ? size : Math.min(size, 1)),
          offsets);
    }
  }
}
