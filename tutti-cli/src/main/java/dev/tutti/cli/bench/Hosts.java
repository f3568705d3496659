package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.tuning.Scope;
import java.util.List;
import java.util.stream.IntStream;

/** How a whole job's ranks are spread over hosts. */
public final class Hosts {
  private Hosts() {}

  /** Returns the first rank of each host. */
  public static List<Integer> leaders(Communicator world) {
    return IntStream.range(0, world.size())
        .filter(rank -> world.peer(rank).hostNumber() == rank)
        .boxed()
        .toList();
  }

  /**
   * Returns the job as the cost model sees it, for which a host is the ranks that share memory. All
   * ranks make this call together.
   */
  public static Scope scope(Communicator world) {
    int leader = world.peer(world.rank()).hostNumber();
    boolean follows = leader != world.rank() && world.peer(leader).transport().equals("shm");
    return new Scope(world.size(), (int) world.allReduce(follows ? 0L : 1L, ReduceOp.SUM));
  }
}
