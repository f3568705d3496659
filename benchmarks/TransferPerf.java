import dev.tutti.Communicator;
import dev.tutti.Tutti;
import dev.tutti.transfer.Agent;
import dev.tutti.transfer.BlockList;
import dev.tutti.transfer.Region;
import dev.tutti.transfer.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;

/**
 * Tutti's side of {@code benchmarks/transfer}, for 2 ranks. It prints bytes a second.
 *
 * <p>{@code scatter} writes 1,024 scattered blocks, and copies the same ones locally. {@code ucx
 * SIZE...} writes and reads one block again and again, as ucx_perftest does.
 */
public final class TransferPerf {
  private static final int POOL_BYTES = 64 << 20;
  private static final int BLOCK_BYTES = 4096;
  private static final int BLOCKS = 1024;
  private static final int STREAM_BYTES = 256 << 20;
  private static final int BATCHES = 7;
  private static final long BATCH_NANOS = 50_000_000;
  private static final long WARM_UP_NANOS = 700_000_000;

  public static void main(String[] args) {
    boolean scatters = args[0].equals("scatter");
    try (Communicator job = Tutti.connect();
        Agent agent =
            Agent.open("rank-" + job.rank(), Map.of("TUTTI_TRANSPORTS", scatters ? "shm" : "ucx"));
        Arena arena = agent.newArena()) {
      MemorySegment pool = arena.allocate(POOL_BYTES, BLOCK_BYTES).fill((byte) 1);
      Region own = agent.register("pool", pool);
      byte[] target = job.allGatherBytes(agent.metadata())[1];
      if (job.rank() == 0) {
        Region theirs = agent.connect(target).region("pool");
        if (scatters) {
          scatter(agent, own, theirs, pool, arena.allocate(POOL_BYTES, BLOCK_BYTES).fill((byte) 1));
        } else {
          Arrays.stream(args)
              .skip(1)
              .forEach(size -> stream(agent, own, theirs, Integer.parseInt(size)));
        }
      }
      job.barrier();
    }
  }

  private static void scatter(
      Agent agent, Region own, Region theirs, MemorySegment pool, MemorySegment copy) {
    Random random = new Random(1);
    int[] from = random.ints(0, POOL_BYTES / BLOCK_BYTES).distinct().limit(BLOCKS).toArray();
    int[] to = random.ints(0, POOL_BYTES / BLOCK_BYTES).distinct().limit(BLOCKS).toArray();
    BlockList here = own.blocks(BLOCK_BYTES);
    BlockList there = theirs.blocks(BLOCK_BYTES);
    Transfer transfer = agent.write(here.select(from), there.select(to));
    double[] rates =
        rates(
            BLOCKS * BLOCK_BYTES,
            () -> {
              for (int block = 0; block < BLOCKS; block++) {
                MemorySegment.copy(
                    pool,
                    (long) from[block] * BLOCK_BYTES,
                    copy,
                    (long) to[block] * BLOCK_BYTES,
                    BLOCK_BYTES);
              }
            },
            () -> transfer.post().await(),
            () -> agent.write(here.select(from), there.select(to)).post().await());
    IO.println(
        "rate local " + rates[0] + "\nrate reposted " + rates[1] + "\nrate fresh " + rates[2]);
  }

  private static void stream(Agent agent, Region own, Region theirs, int bytes) {
    int[] again = new int[STREAM_BYTES / bytes];
    BlockList here = BlockList.of(own.block(0, bytes)).select(again);
    BlockList there = BlockList.of(theirs.block(0, bytes)).select(again);
    Transfer write = agent.write(here, there);
    Transfer read = agent.read(here, there);
    double[] rates =
        rates(again.length * bytes, () -> write.post().await(), () -> read.post().await());
    IO.println("rate write-" + bytes + " " + rates[0] + "\nrate read-" + bytes + " " + rates[1]);
  }

  /** Times the tasks in turn, and returns each one's median batch. */
  private static double[] rates(int bytes, Runnable... tasks) {
    double[][] rates = new double[tasks.length][BATCHES];
    Arrays.stream(tasks).forEach(task -> callsPerSecond(task, WARM_UP_NANOS));
    for (int batch = 0; batch < BATCHES; batch++) {
      for (int task = 0; task < tasks.length; task++) {
        rates[task][batch] = bytes * callsPerSecond(tasks[task], BATCH_NANOS);
      }
    }
    return Arrays.stream(rates)
        .mapToDouble(all -> Arrays.stream(all).sorted().toArray()[BATCHES / 2])
        .toArray();
  }

  private static double callsPerSecond(Runnable task, long nanos) {
    long start = System.nanoTime();
    int calls = 0;
    do {
      task.run();
      calls++;
    } while (System.nanoTime() - start < nanos);
    return calls * 1e9 / (System.nanoTime() - start);
  }
}
