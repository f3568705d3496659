package dev.tutti.cli.trace;

import static dev.tutti.ReduceOp.SUM;

import com.sun.management.ThreadMXBean;
import dev.tutti.Communicator;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.LinkedList;
import java.util.List;
import java.util.stream.IntStream;

/** What the processes of {@link TraceCommandTest} run. */
final class TracedRank {
  private TracedRank() {}

  static void main(String[] arguments) throws Exception {
    // Before the ranks meet, or the one that was slower at it would be late with no pause to blame.
    List<Integer> live = arguments[0].equals("collect") ? workForTheCollector() : List.of();
    try (Communicator comm = Tutti.connect()) {
      switch (arguments[0]) {
        case "sleep" -> step(comm, 10, () -> sleep(150));
        case "collect" -> step(comm, 30, System::gc);
        case "die" -> die(comm);
        case "allocate" -> Allocation.measure(comm);
        default -> count(comm, Integer.parseInt(arguments[0]));
      }
    } finally {
      Reference.reachabilityFence(live);
    }
  }

  private static void count(Communicator comm, int calls) {
    for (int call = 0; call < calls; call++) {
      comm.allReduce(1L, SUM);
    }
  }

  private static void step(Communicator comm, int steps, Runnable delay) {
    for (int step = 0; step < steps; step++) {
      if (comm.rank() == 1) {
        delay.run();
      }
      comm.allReduce(1L, SUM);
    }
  }

  private static void sleep(int millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @SuppressWarnings("JdkObsolete") // Its nodes give the collector work.
  private static List<Integer> workForTheCollector() {
    return new LinkedList<>(IntStream.range(0, 2_000_000).boxed().toList());
  }

  private static void die(Communicator comm) throws Exception {
    count(comm, 2500);
    if (comm.rank() == 1) {
      new ProcessBuilder("bash", "-c", "kill -9 " + ProcessHandle.current().pid()).start();
      sleep(60_000);
    }
    comm.barrier();
  }

  /** Apart, so that the other programs need no module but java.base. */
  private static final class Allocation {
    /** Repeats calls that fill several batches, until a round allocates nothing. */
    static void measure(Communicator comm) {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      Span out = Span.of(new int[1]);
      Span in = Span.of(new int[1]);
      long bytes = -1;
      for (int round = 0; round < 300 && bytes != 0; round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int call = 0; call < 1000; call++) {
          comm.allReduce(1L, SUM);
          comm.barrier();
          comm.sendReceive(out, 1 - comm.rank(), in, 1 - comm.rank());
        }
        bytes = comm.allReduce(threads.getCurrentThreadAllocatedBytes() - before, SUM);
      }
      System.out.println("allocated " + bytes + " bytes");
    }
  }
}
