package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.Span;
import dev.tutti.cli.gpu.Card;
import dev.tutti.cli.gpu.Gpus;
import dev.tutti.cli.gpu.HostAccess;
import dev.tutti.cuda.Gpu;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Where one rank's buffers live. */
final class Memory {
  final HostAccess access;

  /** That of each rank of the job. */
  final List<Card> cards;

  private final Plan plan;
  private final Communicator world;

  /** All ranks make theirs together. */
  Memory(Plan plan, Communicator world) throws IOException {
    this.plan = plan;
    this.world = world;
    Gpu gpu = plan.usesGpus() ? chooseGpu(plan, world) : null;
    access = new HostAccess(gpu);
    cards =
        gpu == null
            ? Collections.nCopies(world.size(), Card.CPU)
            : Card.visible().get(gpu.index()).ofAll(world);
  }

  private static Gpu chooseGpu(Plan plan, Communicator world) {
    return plan.firstGpu().isPresent()
        ? Gpu.at(plan.firstGpu().getAsInt() + world.rank() % plan.ranksInProcess())
        : Gpu.of(world);
  }

  Span allocate(Arena arena, DataType type, long count) {
    Gpu gpu = access.gpu();
    return gpu == null
        ? plan.memory().allocate(arena, type, count)
        : Gpus.allocate(gpu, type, count, arena, "--maxbytes");
  }

  /** Returns the largest buffer such that two for each rank take half of the memory. */
  long maxBufferBytes(int ranksOnHost) {
    Card own = cards.get(world.rank());
    if (own.bytes() == 0) {
      return plan.memory().maxBufferBytes(ranksOnHost, plan.ranksInProcess());
    }
    int host = world.peer(world.rank()).hostNumber();
    long sharers =
        IntStream.range(0, world.size())
            .filter(rank -> world.peer(rank).hostNumber() == host && cards.get(rank).equals(own))
            .count();
    return own.bytes() / 4 / sharers;
  }
}
