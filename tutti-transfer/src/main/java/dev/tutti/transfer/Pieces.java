package dev.tutti.transfer;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** Two lists of blocks as a route moves them: neighbours merged, and long runs cut. */
record Pieces(BlockList near, BlockList far, long totalBytes) {
  /** Pairs lists whose blocks are known to match. Scattered ones mostly serve as they are. */
  static Pieces of(BlockList local, BlockList remote, long maxBytes) {
    long totalBytes = 0;
    for (int index = 0; index < local.size(); index++) {
      long bytes = local.bytes(index);
      if (bytes == 0 || bytes > maxBytes || (index > 0 && merges(local, remote, index))) {
        return reshape(local, remote, maxBytes);
      }
      totalBytes += bytes;
    }
    return new Pieces(local, remote, totalBytes);
  }

  private static Pieces reshape(BlockList local, BlockList remote, long maxBytes) {
    int size = local.size();
    BlockList.Builder near = new BlockList.Builder(size);
    BlockList.Builder far = new BlockList.Builder(size);
    long totalBytes = 0;
    for (int first = 0, next; first < size; first = next) {
      long length = local.bytes(first);
      for (next = first + 1; next < size && merges(local, remote, next); next++) {
        length += local.bytes(next);
      }
      for (long at = 0; at < length; at += maxBytes) {
        long bytes = Math.min(maxBytes, length - at);
        near.add(local.region(first), local.offset(first) + at, bytes);
        far.add(remote.region(first), remote.offset(first) + at, bytes);
      }
      totalBytes += length;
    }
    return new Pieces(near.build(), far.build(), totalBytes);
  }

  private static boolean merges(BlockList local, BlockList remote, int index) {
    return local.follows(index) && remote.follows(index);
  }

  /** Returns the pieces from one on that fit in a size, or that one alone if it does not. */
  Pieces slice(int first, long maxBytes) {
    int end = first + 1;
    long sum = bytes(first);
    for (; end < count() && sum + bytes(end) <= maxBytes; end++) {
      sum += bytes(end);
    }
    int[] indices = IntStream.range(first, end).toArray();
    return new Pieces(near.select(indices), far.select(indices), sum);
  }

  int count() {
    return near.size();
  }

  long bytes(int index) {
    return near.bytes(index);
  }

  long nearAddress(int index) {
    return ((LocalRegion) near.region(index)).backing.address() + near.offset(index);
  }

  ByteBuffer nearBuffer(int index) {
    return ((LocalRegion) near.region(index)).buffer(near.offset(index), bytes(index));
  }
}
