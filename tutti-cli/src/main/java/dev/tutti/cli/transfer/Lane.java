package dev.tutti.cli.transfer;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * One thread's work: a range of its rank's buffer, and the same range of its target's. With files,
 * each rank is its own target.
 */
record Lane(int initiator, int target, long offset, long bytes) {
  /** Returns the lanes of a whole job. */
  static List<Lane> all(Flags flags, int ranks) {
    boolean pairwise = flags.usesFiles() || flags.scheme == Flags.Scheme.PAIRWISE;
    if (!flags.usesFiles() && (ranks < 2 || (pairwise && ranks % 2 != 0))) {
      throw new IllegalArgumentException(
          "transfers need 2 ranks or more, and pairwise ones an even number; try --ranks 2");
    }
    int pairs = flags.usesFiles() ? ranks : pairwise ? ranks / 2 : ranks - 1;
    int lanesInABuffer = flags.threads * (pairwise ? 1 : pairs);
    long bytes = flags.bufferBytes / lanesInABuffer;
    if (bytes / flags.depth / flags.maxBatch < flags.maxBlockBytes) {
      throw new IllegalArgumentException(
          "--total_buffer_size is %d, but must hold %d x %d x %d blocks of %d bytes; raise it, or lower --max_block_size"
              .formatted(
                  flags.bufferBytes,
                  lanesInABuffer,
                  flags.depth,
                  flags.maxBatch,
                  flags.maxBlockBytes));
    }
    List<Lane> lanes = new ArrayList<>();
    for (int index = 0; index < pairs * flags.threads; index++) {
      int pair = index / flags.threads;
      long offset = (index % lanesInABuffer) * bytes;
      lanes.add(
          flags.usesFiles()
              ? new Lane(pair, pair, offset, bytes)
              : switch (flags.scheme) {
                case PAIRWISE -> new Lane(pair, pairs + pair, offset, bytes);
                case MANYTOONE -> new Lane(pair, pairs, offset, bytes);
                case ONETOMANY -> new Lane(0, pair + 1, offset, bytes);
              });
    }
    return lanes;
  }

  /**
   * Returns the offsets of the blocks of all its transfers. They descend, unless they are shuffled,
   * so that no two merge.
   */
  long[] offsets(Flags flags, long blockBytes, int batch) {
    int count = flags.depth * batch;
    long stride = bytes / blockBytes / count;
    Random random = new Random(offset);
    List<Long> offsets = new ArrayList<>();
    boolean scatters = flags.location == Flags.Location.BLOCKALIGNED;
    for (int index = count - 1; index >= 0; index--) {
      offsets.add(
          offset + blockBytes * (scatters ? index * stride + random.nextLong(stride) : index));
    }
    if (scatters) {
      Collections.shuffle(offsets, random);
    }
    return offsets.stream().mapToLong(Long::longValue).toArray();
  }
}
