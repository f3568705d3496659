import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Tutti;
import java.lang.foreign.MemorySegment;

/** A user-defined reduction: the least value, and where it came from (MPI's MINLOC). */
public final class MinLocation {
  /** An item is two doubles, a value and its location, which Tutti never separates. */
  private static final ReduceOp MIN_LOCATION =
      ReduceOp.of("min-location", 2, true, MinLocation::keepLeast);

  /** A tie goes to the lower location, without which the operator would not commute. */
  private static void keepLeast(MemorySegment left, MemorySegment right, int items) {
    for (long at = 0; at < 2L * items; at += 2) {
      double value = right.getAtIndex(JAVA_DOUBLE, at);
      double location = right.getAtIndex(JAVA_DOUBLE, at + 1);
      int order = Double.compare(value, left.getAtIndex(JAVA_DOUBLE, at));
      if (order < 0 || (order == 0 && location < left.getAtIndex(JAVA_DOUBLE, at + 1))) {
        left.setAtIndex(JAVA_DOUBLE, at, value);
        left.setAtIndex(JAVA_DOUBLE, at + 1, location);
      }
    }
  }

  /** Rank r stands at r on a line. Finds the rank that is nearest to each of some points. */
  public static void main(String[] args) {
    double[] points = {-1, 0.5, 1.75, 10};
    try (Communicator comm = Tutti.connect()) {
      double[] nearest = new double[2 * points.length];
      for (int i = 0; i < points.length; i++) {
        nearest[2 * i] = Math.abs(points[i] - comm.rank());
        nearest[2 * i + 1] = comm.rank();
      }
      comm.allReduce(nearest, MIN_LOCATION);
      if (comm.rank() == 0) {
        for (int i = 0; i < points.length; i++) {
          IO.println(
              points[i] + " is " + nearest[2 * i] + " from rank " + (int) nearest[2 * i + 1]);
        }
      }
    }
  }
}
