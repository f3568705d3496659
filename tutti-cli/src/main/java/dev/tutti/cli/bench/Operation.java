package dev.tutti.cli.bench;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/** The programs of nccl-tests, each named as it is there. */
enum Operation {
  ALL_REDUCE,
  ALL_GATHER,
  REDUCE_SCATTER,
  BROADCAST,
  REDUCE,
  ALLTOALL,
  ALLTOALLV,
  GATHER,
  SCATTER,
  SENDRECV,
  HYPERCUBE;

  static final List<String> NAMES =
      List.copyOf(
          Arrays.stream(values()).map(each -> each.name().toLowerCase(Locale.ROOT)).toList());

  /** The names, for picocli's help. */
  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return NAMES.iterator();
    }
  }

  String programName() {
    return NAMES.get(ordinal()) + "_perf";
  }

  boolean reduces() {
    return this == ALL_REDUCE || this == REDUCE_SCATTER || this == REDUCE;
  }

  boolean hasRoot() {
    return this == BROADCAST || this == REDUCE || this == GATHER || this == SCATTER;
  }

  /** Returns whether the requested size is divided into one block for each rank. */
  boolean hasBlocks() {
    return this != ALL_REDUCE && this != BROADCAST && this != REDUCE && this != SENDRECV;
  }

  /** Returns whether it is made of sends and receives, and not of one collective. */
  boolean isMessages() {
    return this == SENDRECV || this == HYPERCUBE;
  }

  boolean isCheckedInPlace() {
    return this != ALLTOALL && this != ALLTOALLV && this != SENDRECV;
  }

  /** Returns bus bandwidth over algorithm bandwidth. */
  double busFactor(int ranks) {
    return switch (this) {
      case ALL_REDUCE -> 2.0 * (ranks - 1) / ranks;
      case BROADCAST, REDUCE, SENDRECV, HYPERCUBE -> 1;
      case ALL_GATHER, REDUCE_SCATTER, ALLTOALL, ALLTOALLV, GATHER, SCATTER ->
          (ranks - 1.0) / ranks;
    };
  }
}
