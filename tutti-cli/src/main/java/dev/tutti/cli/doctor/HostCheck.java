package dev.tutti.cli.doctor;

import dev.tutti.kernel.Kernels;
import dev.tutti.os.Host;
import dev.tutti.os.Linux;
import dev.tutti.os.Ranges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import jdk.incubator.vector.VectorShape;

/** What one process can find out about its host. */
final class HostCheck {
  private static final Path SHARED_MEMORY = Path.of("/dev/shm");

  /** What one group takes for each rank, where it has to be in a file. */
  private static final long SHARED_BYTES_A_RANK = 2 << 20;

  private final Sheet sheet;

  private final String host;

  HostCheck(Sheet sheet, String host) {
    this.sheet = sheet;
    this.host = host;
  }

  void run() throws IOException {
    sheet.fact(
        "Java",
        Runtime.version()
            + " on "
            + System.getProperty("os.name")
            + " "
            + System.getProperty("os.arch"));
    if (Kernels.BEST.usesVectors()) {
      sheet.fact("vectors", VectorShape.preferredShape().vectorBitSize() + " bits");
    } else {
      sheet.fact("vectors", "none");
      sheet.warning(
          "Reductions on " + host + " are scalar.",
          "Start Java with --add-modules jdk.incubator.vector.");
    }
    if (!Linux.available()) {
      sheet.warning(
          "Without Linux's calls, " + host + " copies long messages twice and its idle ranks poll.",
          "Run on Linux with --enable-native-access=ALL-UNNAMED.");
    }
    sheet.fact(
        "shared memory",
        Files.isDirectory(SHARED_MEMORY)
            ? (sharedRoom() >> 20) + " MiB free in /dev/shm"
            : "no /dev/shm");
    int quota = Host.quota();
    sheet.fact(
        "CPU quota",
        quota == Integer.MAX_VALUE
            ? "none"
            : quota + " of " + Host.cores().cardinality() + " CPUs");
    Libraries.describe(sheet, host);
  }

  private static long sharedRoom() throws IOException {
    return Files.getFileStore(SHARED_MEMORY).getUsableSpace();
  }

  /** Judges the room for the host's ranks, given the CPUs that each may use. */
  void placement(List<BitSet> coresOfRanks) throws IOException {
    int ranks = coresOfRanks.size();
    BitSet all = new BitSet();
    coresOfRanks.forEach(all::or);
    boolean pinned = coresOfRanks.stream().anyMatch(cores -> !cores.equals(all));
    sheet.fact(
        "pinning",
        pinned ? "ranks are pinned" : "every rank may use CPUs " + Ranges.format(all, ","));
    // A few ranks may be pinned to the same CPU while others are idle.
    BitSet tightest =
        Stream.concat(Stream.of(all), coresOfRanks.stream())
            .distinct()
            .max(
                Comparator.comparingLong(
                    cores -> confinedTo(cores, coresOfRanks) - cores.cardinality()))
            .orElseThrow();
    long confined = confinedTo(tightest, coresOfRanks);
    if (confined > tightest.cardinality()) {
      sheet.warning(
          "%d ranks on %s share %d CPUs, so each call waits for its turn."
              .formatted(confined, host, tightest.cardinality()),
          "Start fewer ranks on each host, or give them more CPUs (mpirun --bind-to none, srun --cpus-per-task).");
    } else if (ranks > Host.quota()) {
      sheet.warning(
          "%d ranks on %s have a quota of %d CPUs, so the kernel will pause them."
              .formatted(ranks, host, Host.quota()),
          "Raise the container's CPU limit to one for each rank.");
    }
    if (Files.isDirectory(SHARED_MEMORY) && sharedRoom() < ranks * SHARED_BYTES_A_RANK) {
      sheet.warning(
          "/dev/shm on %s is nearly full. Tutti needs it where ranks cannot see each other's processes, and so do libfabric and UCX."
              .formatted(host),
          "Enlarge it (docker run --shm-size, or an emptyDir with medium Memory).");
    }
  }

  /** Returns how many ranks may use no CPU but these. */
  private static long confinedTo(BitSet cores, List<BitSet> coresOfRanks) {
    return coresOfRanks.stream().filter(own -> own.stream().allMatch(cores::get)).count();
  }
}
