package dev.tutti.conformance;

import dev.tutti.Collective;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One call's inputs on every rank, and the outputs that the collective's definition gives. */
final class Problem {
  final Collective collective;
  final Reference reference;
  final int root;
  final boolean inPlace;

  /** Each rank's block. */
  final long[] counts;

  /** In an all-to-all, what each rank sends to each. */
  final long[][] sent;

  /** By rank, with null where a rank has none. */
  final List<byte[]> inputs;

  /** By rank, with null where a rank's output is not written. */
  final List<byte[]> outputs;

  private final int ranks;
  private byte[] reduced;

  /** Makes one whose blocks have the given number of items, or up to that in the V forms. */
  Problem(
      Collective collective,
      Reference reference,
      int ranks,
      int items,
      boolean inPlace,
      SplittableRandom random) {
    this.collective = collective;
    this.reference = reference;
    this.ranks = ranks;
    this.inPlace = inPlace;
    root = random.nextInt(ranks);
    counts = drawCounts(items, random);
    sent = new long[ranks][];
    for (int from = 0; from < ranks; from++) {
      sent[from] = drawCounts(items, random);
      for (int to = 0; inPlace && to < from; to++) {
        sent[from][to] = sent[to][from];
      }
    }
    inputs = byRank(rank -> hasInput(rank) ? reference.sample(inputCount(rank), random) : null);
    outputs = byRank(this::output);
  }

  private long[] drawCounts(int items, SplittableRandom random) {
    boolean varies = collective.name().endsWith("_V");
    long[] drawn = new long[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      int[] choices = {items, items, 0, random.nextInt(items + 1)};
      drawn[rank] = (long) choices[varies ? random.nextInt(4) : 0] * reference.op().itemWidth();
    }
    return drawn;
  }

  private List<byte[]> byRank(IntFunction<byte[]> each) {
    return IntStream.range(0, ranks).mapToObj(each).toList();
  }

  private boolean hasInput(int rank) {
    return switch (collective) {
      case BARRIER -> false;
      case BROADCAST, SCATTER, SCATTER_V -> rank == root;
      default -> true;
    };
  }

  private long inputCount(int rank) {
    return switch (collective) {
      case REDUCE_SCATTER, REDUCE_SCATTER_V, SCATTER, SCATTER_V -> Arrays.stream(counts).sum();
      case ALL_TO_ALL, ALL_TO_ALL_V -> Arrays.stream(sent[rank]).sum();
      default -> counts[rank];
    };
  }

  private byte[] output(int rank) {
    return switch (collective) {
      case BARRIER -> null;
      case BROADCAST -> rank == root ? null : inputs.get(root);
      case REDUCE -> rank == root ? reduced() : null;
      case ALL_REDUCE -> reduced();
      case ALL_GATHER, ALL_GATHER_V -> join(inputs);
      case GATHER, GATHER_V -> rank == root ? join(inputs) : null;
      case REDUCE_SCATTER, REDUCE_SCATTER_V -> block(reduced(), counts, rank);
      case SCATTER, SCATTER_V -> block(inputs.get(root), counts, rank);
      case ALL_TO_ALL, ALL_TO_ALL_V ->
          join(byRank(from -> block(inputs.get(from), sent[from], rank)));
      case SCAN -> reference.reduce(inputs.subList(0, rank + 1));
      case EXCLUSIVE_SCAN -> rank == 0 ? null : reference.reduce(inputs.subList(0, rank));
    };
  }

  private byte[] reduced() {
    if (reduced == null) {
      reduced = reference.reduce(inputs);
    }
    return reduced;
  }

  private byte[] block(byte[] all, long[] sizes, int rank) {
    return Arrays.copyOfRange(all, start(sizes, rank), start(sizes, rank + 1));
  }

  /** Returns where in bytes a block starts. */
  int start(long[] sizes, int rank) {
    return (int) Arrays.stream(sizes, 0, rank).sum() * reference.type().bytes();
  }

  private static byte[] join(List<byte[]> blocks) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    blocks.forEach(all::writeBytes);
    return all.toByteArray();
  }

  @Override
  public String toString() {
    return "%s of %s, counts %s, root %d, in place: %b"
        .formatted(collective, reference, Arrays.toString(counts), root, inPlace);
  }
}
