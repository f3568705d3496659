package dev.tutti.transfer;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Blocks that have been checked once, to be used many times or chosen by index. It is immutable.
 */
public final class BlockList {
  /** The most blocks in a list. */
  public static final int MAX_SIZE = 1 << 24;

  final Region[] regions;
  final long[] offsets;
  final long[] lengths;

  private BlockList(long size) {
    if (size > MAX_SIZE) {
      throw new IllegalArgumentException(
          "a list may have %d blocks, not %d".formatted(MAX_SIZE, size));
    }
    regions = new Region[(int) size];
    offsets = new long[(int) size];
    lengths = new long[(int) size];
  }

  public static BlockList of(Block... blocks) {
    return of(List.of(blocks));
  }

  public static BlockList of(List<Block> blocks) {
    BlockList list = new BlockList(blocks.size());
    int index = 0;
    for (Block block : blocks) {
      list.set(index++, block.region(), block.offset(), block.bytes());
    }
    return list;
  }

  static BlockList dividing(Region region, long blockBytes) {
    if (blockBytes <= 0) {
      throw new IllegalArgumentException("a block's size must be above zero, not " + blockBytes);
    }
    BlockList list = new BlockList(region.byteSize() / blockBytes);
    for (int index = 0; index < list.size(); index++) {
      list.set(index, region, index * blockBytes, blockBytes);
    }
    return list;
  }

  public int size() {
    return regions.length;
  }

  public Block get(int index) {
    return new Block(regions[check(index)], offsets[index], lengths[index]);
  }

  /** Returns the blocks at some indices, in that order. */
  public BlockList select(int... indices) {
    BlockList chosen = new BlockList(indices.length);
    for (int at = 0; at < indices.length; at++) {
      int index = check(indices[at]);
      chosen.set(at, regions[index], offsets[index], lengths[index]);
    }
    return chosen;
  }

  private int check(int index) {
    if (index < 0 || index >= size()) {
      throw new IllegalArgumentException("a list of %d has no block %d".formatted(size(), index));
    }
    return index;
  }

  private void set(int index, Region region, long offset, long bytes) {
    regions[index] = region;
    offsets[index] = offset;
    lengths[index] = bytes;
  }

  /** Returns each region once. */
  List<Region> distinctRegions() {
    Set<Region> distinct = new LinkedHashSet<>();
    for (int index = 0; index < size(); index++) {
      if (index == 0 || !regions[index].equals(regions[index - 1])) {
        distinct.add(regions[index]);
      }
    }
    return List.copyOf(distinct);
  }
}
