package dev.tutti.cli.transfer;

import dev.tutti.cli.help.HelpOption;
import dev.tutti.transfer.BlockList;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of nixlbench, and two of Tutti's. Each long is a size, which may have a suffix. */
@Command(
    name = "tutti bench transfer",
    description = "Time and check one-sided transfers, as nixlbench does.",
    abbreviateSynopsis = true,
    sortOptions = false,
    showDefaultValues = true,
    usageHelpWidth = 100)
final class Flags {
  private static final int MAX_COUNT = 1 << 24;

  enum Backend {
    SHM("shm"),
    TCP("tcp"),
    UCX("ucx"),
    OFI("ofi"),
    LIBFABRIC("ofi"),
    POSIX("");

    final String transport;

    Backend(String transport) {
      this.transport = transport;
    }
  }

  enum Operation {
    READ,
    WRITE
  }

  enum Scheme {
    PAIRWISE,
    MANYTOONE,
    ONETOMANY
  }

  enum Memory {
    SHARED,
    NATIVE,
    DEVICE
  }

  enum Location {
    NONE,
    BLOCKALIGNED
  }

  enum Segment {
    DRAM,
    VRAM
  }

  /** With {@link Worker}, the only value that means something here. */
  enum Mode {
    SG
  }

  enum Worker {
    NIXL
  }

  @Option(
      names = "--ranks",
      paramLabel = "N",
      description = "Start N ranks on this host. Without it, join the surrounding job.")
  @Nullable Integer ranks;

  @Option(
      names = "--memory-kind",
      paramLabel = "KIND",
      description = "shared, from newArena(); native; or device, on a GPU.")
  Memory memory = Memory.SHARED;

  @Option(
      names = "--initiator_seg_type",
      paramLabel = "TYPE",
      description = "VRAM puts the initiators' memory on a GPU, whatever its kind.")
  Segment initiatorSegment = Segment.DRAM;

  @Option(names = "--target_seg_type", paramLabel = "TYPE", description = "Likewise for targets.")
  Segment targetSegment = Segment.DRAM;

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description = "${COMPLETION-CANDIDATES}. Without it, TUTTI_TRANSPORTS decides.")
  @Nullable Backend backend;

  @Option(names = "--op_type", paramLabel = "OP", description = "READ or WRITE.")
  Operation operation = Operation.WRITE;

  @Option(
      names = "--scheme",
      paramLabel = "NAME",
      description = "pairwise, manytoone or onetomany.")
  Scheme scheme = Scheme.PAIRWISE;

  @Option(names = "--start_block_size", paramLabel = "SIZE", description = "The first block size.")
  long startBlockBytes = 4 << 10;

  @Option(
      names = "--max_block_size",
      paramLabel = "SIZE",
      description = "The limit to its doubling.")
  long maxBlockBytes = 64 << 20;

  @Option(
      names = "--start_batch_size",
      paramLabel = "N",
      description = "The first number of blocks in a transfer.")
  long startBatch = 1;

  @Option(names = "--max_batch_size", paramLabel = "N", description = "The limit to its doubling.")
  long maxBatch = 1;

  @Option(names = "--total_buffer_size", paramLabel = "SIZE", description = "Each rank's memory.")
  long bufferBytes = 256 << 20;

  @Option(names = "--num_iter", paramLabel = "N", description = "Timed transfers in a row.")
  int iterations = 1000;

  @Option(names = "--warmup_iter", paramLabel = "N", description = "Untimed ones before them.")
  int warmUps = 100;

  @Option(
      names = "--large_blk_iter_ftr",
      paramLabel = "N",
      description = "Divides both for blocks above 1 MiB.")
  int largeBlockFactor = 16;

  @Option(
      names = "--num_threads",
      paramLabel = "N",
      description = "Threads that share the iterations.")
  int threads = 1;

  @Option(
      names = "--pipeline_depth",
      paramLabel = "N",
      description = "Transfers that each thread has under way.")
  int depth = 1;

  @Option(
      names = "--prepared_xfer",
      arity = "0..1",
      description = "Choose the blocks from prepared lists.")
  boolean prepared;

  @Option(names = "--recreate_xfer", arity = "0..1", description = "Prepare each transfer anew.")
  boolean recreate;

  @Option(
      names = "--reregister_mem",
      arity = "0..1",
      description = "Also register the initiator's memory anew.")
  boolean reregister;

  @Option(
      names = "--check_consistency",
      arity = "0..1",
      description = "Check every byte after each row.")
  boolean checks;

  @Option(
      names = "--randomize_location_mode",
      paramLabel = "MODE",
      description = "none or blockaligned.")
  Location location = Location.NONE;

  @Option(names = "--filepath", paramLabel = "DIR", description = "Where POSIX makes its files.")
  Path directory = Path.of(System.getProperty("java.io.tmpdir"));

  @Mixin HelpOption help = new HelpOption();

  // Scripts pass the rest. Ranks meet through their launcher, and always have a progress thread.

  @Option(
      names = {
        "--runtime_type",
        "--etcd_endpoints",
        "--asio_address",
        "--asio_port",
        "--progress_threads",
        "--benchmark_group"
      },
      hidden = true)
  String ignored = "";

  @Option(names = "--enable_pt", arity = "0..1", hidden = true)
  boolean progressThread;

  @Option(names = "--mode", hidden = true)
  Mode mode = Mode.SG;

  @Option(names = "--worker_type", hidden = true)
  Worker worker = Worker.NIXL;

  @Option(names = "--num_initiator_dev", hidden = true)
  int initiatorDevices = 1;

  @Option(names = "--num_target_dev", hidden = true)
  int targetDevices = 1;

  @Option(names = "--num_files", hidden = true)
  int files = 1;

  void check() {
    requireWithin("--total_buffer_size", bufferBytes, 1, Long.MAX_VALUE);
    requireWithin("--max_block_size", maxBlockBytes, 1, Long.MAX_VALUE);
    requireWithin("--start_block_size", startBlockBytes, 1, maxBlockBytes);
    requireWithin("--max_batch_size", maxBatch, 1, BlockList.MAX_SIZE);
    requireWithin("--start_batch_size", startBatch, 1, maxBatch);
    requireWithin("--num_iter", iterations, 1, MAX_COUNT);
    requireWithin("--warmup_iter", warmUps, 0, MAX_COUNT);
    requireWithin("--large_blk_iter_ftr", largeBlockFactor, 1, MAX_COUNT);
    requireWithin("--num_threads", threads, 1, 256);
    requireWithin("--pipeline_depth", depth, 1, 256);
    if (initiatorDevices != 1 || targetDevices != 1 || files != 1) {
      throw new IllegalArgumentException(
          "--num_initiator_dev, --num_target_dev and --num_files must be 1; use more ranks");
    }
  }

  private static void requireWithin(String flag, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s is %d, but must be from %d to %d".formatted(flag, value, least, most));
    }
  }

  boolean isOnGpu(boolean initiator) {
    return memory == Memory.DEVICE
        || (initiator ? initiatorSegment : targetSegment) == Segment.VRAM;
  }

  boolean usesGpus() {
    return isOnGpu(true) || isOnGpu(false);
  }

  boolean usesFiles() {
    return backend == Backend.POSIX;
  }

  boolean writes() {
    return operation == Operation.WRITE;
  }

  /** Returns one thread's share of some iterations. */
  int share(int count, long blockBytes) {
    return Math.ceilDiv(count, threads * (blockBytes > 1 << 20 ? largeBlockFactor : 1));
  }
}
