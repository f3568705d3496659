package dev.tutti.cli.transfer;

import static java.util.Objects.requireNonNull;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.cli.gpu.Gpus;
import dev.tutti.cli.gpu.HostAccess;
import dev.tutti.cuda.Gpu;
import dev.tutti.transfer.Agent;
import dev.tutti.transfer.Region;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** One rank's part in the whole table. Rank 0 is always an initiator, and prints its own times. */
final class Sweep implements AutoCloseable {
  private static final String REGION = "buffer";

  private final Flags flags;
  private final Communicator job;
  private final Agent agent;
  private final List<Lane> lanes;
  private final HostAccess access;
  private final Span buffer;
  private final Map<Integer, Region> targets = new HashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Table table;
  private int row;

  Sweep(Flags flags, Communicator job, Agent agent, Arena arena) throws IOException {
    this.flags = flags;
    this.job = job;
    this.agent = agent;
    lanes = Lane.all(flags, job.size());
    table = new Table(flags, lanes.size() / flags.threads);
    boolean initiates = lanes.stream().anyMatch(lane -> lane.initiator() == job.rank());
    access = new HostAccess(flags.isOnGpu(initiates) ? Gpu.of(job) : null);
    buffer = allocate(arena);
    agent.register(REGION, buffer);
    byte[][] metadata = job.allGatherBytes(agent.metadata());
    for (Lane lane : lanes) {
      if (lane.initiator() == job.rank() && !targets.containsKey(lane.target())) {
        targets.put(
            lane.target(),
            flags.usesFiles()
                ? scratchFile()
                : agent.connect(metadata[lane.target()]).region(REGION));
      }
    }
  }

  private Span allocate(Arena shared) {
    Gpu gpu = access.gpu();
    if (gpu != null) {
      return Gpus.allocate(
          gpu, DataType.INT8, flags.bufferBytes, Arena.global(), "--total_buffer_size");
    }
    Arena arena = flags.memory == Flags.Memory.SHARED ? shared : Arena.global();
    return Span.of(arena.allocate(flags.bufferBytes, 4096), DataType.INT8);
  }

  /** The file loses its name at once, so that nothing is left however the run ends. */
  private Region scratchFile() throws IOException {
    if (!Files.isDirectory(flags.directory)) {
      throw new IllegalArgumentException(
          "--filepath is " + flags.directory + ", which is no directory");
    }
    Path file = Files.createTempFile(flags.directory, "tutti-bench-", "");
    try {
      return agent.register(file, flags.bufferBytes);
    } finally {
      Files.delete(file);
    }
  }

  /** Returns whether every check passed. */
  boolean run() {
    long wrong = 0;
    for (long block = flags.startBlockBytes; block <= flags.maxBlockBytes; block *= 2) {
      for (long batch = flags.startBatch; batch <= flags.maxBatch; batch *= 2) {
        wrong += runRow(block, (int) batch);
        row++;
      }
    }
    wrong = job.allReduce(wrong, ReduceOp.SUM);
    if (job.rank() == 0 && flags.checks) {
      IO.println(
          wrong == 0
              ? "Consistency check: OK"
              : "Consistency check: FAILED in " + wrong + " blocks");
    }
    return wrong == 0;
  }

  private long runRow(long blockBytes, int batch) {
    List<Loop> loops =
        lanes.stream()
            .filter(lane -> lane.initiator() == job.rank())
            .map(
                lane ->
                    new Loop(
                        flags,
                        agent,
                        lane,
                        buffer,
                        requireNonNull(targets.get(lane.target())),
                        blockBytes,
                        batch))
            .toList();
    RowData data = new RowData(flags, lanes, job.rank(), access, buffer, row, blockBytes, batch);
    data.prepare(loops);
    job.barrier();
    runAll(loops, Math.max(flags.share(flags.warmUps, blockBytes), flags.depth), false);
    job.barrier();
    int count = flags.share(flags.iterations, blockBytes);
    long start = System.nanoTime();
    runAll(loops, count, true);
    long nanos = System.nanoTime() - start;
    double gigabytesPerSecond = (double) blockBytes * batch * count * loops.size() / nanos;
    double total = job.allReduce(gigabytesPerSecond, ReduceOp.SUM);
    if (job.rank() == 0) {
      table.print(blockBytes, batch, gigabytesPerSecond, total, nanos / 1e3 / count / batch, loops);
    }
    long wrong = flags.checks ? data.countWrongBlocks(loops) : 0;
    loops.forEach(Loop::close);
    job.barrier();
    return wrong;
  }

  private void runAll(List<Loop> loops, int count, boolean timed) {
    List<CompletableFuture<Void>> others =
        loops.stream()
            .skip(1)
            .map(loop -> CompletableFuture.runAsync(() -> loop.run(count, timed), threads))
            .toList();
    loops.stream().limit(1).forEach(loop -> loop.run(count, timed));
    try {
      others.forEach(CompletableFuture::join);
    } catch (CompletionException e) {
      throw e.getCause() instanceof TuttiException failure ? failure : e;
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
