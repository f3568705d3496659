package dev.tutti.transfer;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Two lists of blocks as a route moves them: neighbours merged, and long runs cut. */
final class Pieces {
  Region[] near;
  Region[] far;
  long[] nearAt;
  long[] farAt;
  long[] bytes;
  int count;
  long totalBytes;

  /** Pairs lists whose blocks are known to match. */
  Pieces(BlockList local, BlockList remote, long maxBytes) {
    int size = local.size();
    near = new Region[size];
    far = new Region[size];
    nearAt = new long[size];
    farAt = new long[size];
    bytes = new long[size];
    for (int first = 0, next; first < size; first = next) {
      long length = local.lengths[first];
      for (next = first + 1; next < size && follows(local, next) && follows(remote, next); next++) {
        length += local.lengths[next];
      }
      for (long at = 0; at < length; at += maxBytes) {
        makeRoom();
        near[count] = local.regions[first];
        far[count] = remote.regions[first];
        nearAt[count] = local.offsets[first] + at;
        farAt[count] = remote.offsets[first] + at;
        bytes[count++] = Math.min(maxBytes, length - at);
      }
      totalBytes += length;
    }
  }

  private static boolean follows(BlockList list, int index) {
    return list.offsets[index] == list.offsets[index - 1] + list.lengths[index - 1]
        && list.regions[index].equals(list.regions[index - 1]);
  }

  private void makeRoom() {
    if (count == bytes.length) {
      near = Arrays.copyOf(near, 2 * count);
      far = Arrays.copyOf(far, 2 * count);
      nearAt = Arrays.copyOf(nearAt, 2 * count);
      farAt = Arrays.copyOf(farAt, 2 * count);
      bytes = Arrays.copyOf(bytes, 2 * count);
    }
  }

  long nearAddress(int index) {
    return ((LocalRegion) near[index]).backing.address() + nearAt[index];
  }

  ByteBuffer nearBuffer(int index) {
    return ((LocalRegion) near[index]).buffer(nearAt[index], bytes[index]);
  }
}
