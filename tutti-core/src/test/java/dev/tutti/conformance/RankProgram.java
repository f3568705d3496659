package dev.tutti.conformance;

import com.sun.management.ThreadMXBean;
import dev.tutti.Collective;
import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.SplittableRandom;

/** What the processes of {@link ProcessesTest} run. */
final class RankProgram {
  private RankProgram() {}

  static void main(String[] arguments) throws Exception {
    try (Communicator comm = Tutti.connect()) {
      switch (arguments[0]) {
        case "collectives" -> runCollectives(comm);
        case "death" -> outliveAPeer(comm);
        case "footprint" -> Footprint.check();
        default -> measureAllocation(comm);
      }
    }
  }

  static void runCollectives(Communicator world) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    Reference reference = new Reference(DataType.INT32, ReduceOp.SUM);
    try (Communicator comm = world.split(0, -world.rank());
        Memory memory = new Memory(comm)) {
      for (Collective collective : Collective.values()) {
        boolean large = collective == Collective.ALL_REDUCE || collective == Collective.ALL_TO_ALL;
        int count = large ? 270_001 : 101;
        Problem problem =
            new Problem(collective, reference, comm.size(), count, random.nextBoolean(), random);
        for (Memory.Kind kind : List.of(Memory.Kind.NEW_ARENA, Memory.Kind.NATIVE)) {
          new Trial(problem, List.of(kind), random.nextInt()).run(comm, memory);
        }
      }
    }
  }

  private static void outliveAPeer(Communicator comm) {
    if (comm.rank() == 1) {
      Runtime.getRuntime().halt(0);
    }
    try {
      comm.barrier();
    } catch (PeerFailedException expected) {
      System.out.println(expected.getMessage());
    }
  }

  /**
   * Repeats calls of many shapes until a round allocates nothing on any rank, or it is too late.
   */
  private static void measureAllocation(Communicator comm) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long deadline = System.nanoTime() + Suite.PATIENCE.toNanos();
    try (Arena plain = Arena.ofConfined();
        Arena shared = comm.newArena()) {
      Runnable calls = mixedCalls(comm, plain, shared);
      long bytes;
      do {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int round = 0; round < 100; round++) {
          calls.run();
        }
        bytes = comm.allReduce(threads.getCurrentThreadAllocatedBytes() - before, ReduceOp.MAX);
      } while (bytes > 0 && comm.allReduce(System.nanoTime() - deadline, ReduceOp.MAX) < 0);
      System.out.println("allocated " + bytes + " bytes");
    }
  }

  private static Runnable mixedCalls(Communicator comm, Arena plain, Arena shared) {
    float[] few = new float[3];
    long[] many = new long[3000];
    List<Span> spans =
        List.of(
            Span.of(new float[2000]),
            Span.of(plain.allocate(64 << 10), DataType.FLOAT32),
            Span.of(shared.allocate(64 << 10), DataType.FLOAT32));
    Span one = Span.of(new int[1]);
    Span two = Span.of(new int[2]);
    long[] counts = {1, 1};
    int peer = 1 - comm.rank();
    return () -> {
      comm.barrier();
      comm.allReduce(few, ReduceOp.SUM);
      comm.allReduce(many, ReduceOp.MAX);
      comm.allReduce(1.0, ReduceOp.AVERAGE);
      comm.broadcast(many, 1);
      comm.allGatherV(one, two, counts);
      comm.reduceScatter(two, one, ReduceOp.SUM);
      comm.sendReceive(one, peer, two, peer);
      for (int index = 0; index < spans.size(); index++) {
        comm.allReduce(spans.get(index), ReduceOp.SUM);
        comm.allToAll(spans.get(index), spans.get(index));
      }
    };
  }
}
