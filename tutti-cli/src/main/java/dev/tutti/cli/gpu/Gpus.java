package dev.tutti.cli.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.cuda.Gpu;
import java.lang.foreign.Arena;
import java.util.stream.IntStream;

/** Turns what a benchmark can lack, a GPU or room in one, into a single line. */
public final class Gpus {
  private Gpus() {}

  /** Throws unless this host has a GPU. A launcher asks before it starts ranks. */
  public static void requireHere() {
    var _ = Gpu.count();
  }

  /** Returns whether every rank has a GPU. If not, rank 0 has said why by the time any returns. */
  public static boolean areOnAll(Communicator job) {
    byte[][] reasons = job.allGatherBytes(whyNone().getBytes(UTF_8));
    int[] lacking = IntStream.range(0, job.size()).filter(at -> reasons[at].length > 0).toArray();
    if (lacking.length > 0 && job.rank() == 0) {
      int first = lacking[0];
      String where =
          lacking.length == job.size()
              ? ""
              : "rank %d on %s: ".formatted(first, job.peer(first).host());
      System.err.println("tutti bench: " + where + new String(reasons[first], UTF_8));
    }
    job.barrier();
    return lacking.length == 0;
  }

  private static String whyNone() {
    try {
      requireHere();
      return "";
    } catch (TuttiException missing) {
      return String.valueOf(missing.getMessage());
    }
  }

  /** As {@link Gpu#allocate}, where a flag has set the size. */
  public static Span allocate(Gpu gpu, DataType type, long count, Arena arena, String flag) {
    try {
      return gpu.allocate(type, count, arena);
    } catch (OutOfMemoryError full) {
      throw new TuttiException(full.getMessage() + "; lower " + flag, full);
    }
  }
}
