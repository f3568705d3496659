package dev.tutti.cli.tune;

import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.schedule.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A collective to be tuned, and how to call it. */
record Subject(Collective collective) {
  /** The speed of the others depends on their counts, which a rule cannot see. */
  private static final List<Subject> ALL =
      Arrays.stream(Collective.values())
          .filter(each -> !Shape.of(each).variable())
          .map(Subject::new)
          .toList();

  /** Reads a list such as {@code all_reduce,broadcast}, or {@code all}. */
  static List<Subject> named(String names) {
    return names.equalsIgnoreCase("all")
        ? ALL
        : Arrays.stream(names.split(",", -1)).map(Subject::one).distinct().toList();
  }

  private static Subject one(String name) {
    return ALL.stream()
        .filter(
            each -> each.collective.methodName().equalsIgnoreCase(name.strip().replace("_", "")))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "cannot tune '%s'; choose from %s".formatted(name, ALL)));
  }

  /** Returns whether a call whose larger span has this size moves an element for each rank. */
  boolean fills(long bytes, int ranks) {
    return !Shape.of(collective).perRank() || bytes / Float.BYTES >= ranks;
  }

  /** Returns a call on floats, whose larger span has about {@code bytes}. */
  Runnable call(Communicator comm, Span input, Span output, long bytes) {
    Shape shape = Shape.of(collective);
    long block = bytes / Float.BYTES / (shape.perRank() ? comm.size() : 1);
    Span in = input.slice(0, shape.inPerRank() ? block * comm.size() : block);
    Span out = output.slice(0, shape.outPerRank() ? block * comm.size() : block);
    return switch (collective) {
      case BARRIER -> comm::barrier;
      case BROADCAST -> () -> comm.broadcast(out, 0);
      case REDUCE -> () -> comm.reduce(in, out, ReduceOp.SUM, 0);
      case ALL_REDUCE -> () -> comm.allReduce(in, out, ReduceOp.SUM);
      case ALL_GATHER -> () -> comm.allGather(in, out);
      case REDUCE_SCATTER -> () -> comm.reduceScatter(in, out, ReduceOp.SUM);
      case ALL_TO_ALL -> () -> comm.allToAll(in, out);
      case GATHER -> () -> comm.gather(in, out, 0);
      case SCATTER -> () -> comm.scatter(in, out, 0);
      case SCAN -> () -> comm.scan(in, out, ReduceOp.SUM);
      case EXCLUSIVE_SCAN -> () -> comm.exclusiveScan(in, out, ReduceOp.SUM);
      default -> throw new IllegalStateException(this + " is not tuned");
    };
  }

  @Override
  public String toString() {
    return collective.name().toLowerCase(Locale.ROOT);
  }
}
