package dev.tutti.cli.transfer;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** nixlbench's table. */
final class Table {
  private static final int COLUMN_CHARS = 16;

  private final Flags flags;
  private final int pairs;
  private boolean started;

  Table(Flags flags, int pairs) {
    this.flags = flags;
    this.pairs = pairs;
  }

  /**
   * Prints a row.
   *
   * @param own rank 0's bandwidth, in 10^9 bytes a second
   * @param total that of all initiators
   */
  void print(
      long blockBytes,
      int batch,
      double own,
      double total,
      double microsPerBlock,
      List<Loop> loops) {
    if (!started) {
      printHeader(loops.getFirst().backend());
      started = true;
    }
    List<String> cells =
        new ArrayList<>(
            List.of(Long.toString(blockBytes), Integer.toString(batch), number(own, 6)));
    if (pairs > 1) {
      cells.add(number(total, 6));
    }
    cells.add(number(microsPerBlock, 3));
    cells.addAll(spread(loops, loop -> loop.preparing));
    cells.addAll(spread(loops, loop -> loop.posting));
    cells.addAll(spread(loops, loop -> loop.moving));
    printLine(cells);
  }

  private void printHeader(String backend) {
    printSetting("Backend", backend);
    printSetting("Op type", flags.operation);
    printSetting("Scheme", flags.scheme);
    printSetting("Memory kind", flags.memory);
    printSetting("Initiator seg type", flags.isOnGpu(true) ? "VRAM" : "DRAM");
    printSetting("Target seg type", flags.isOnGpu(false) ? "VRAM" : "DRAM");
    printSetting("Total buffer size", flags.bufferBytes);
    printSetting("Num iter", flags.iterations);
    printSetting("Warmup iter", flags.warmUps);
    printSetting("Num threads", flags.threads);
    printSetting("Pipeline depth", flags.depth);
    printSetting("Check consistency", flags.checks);
    List<String> heads = new ArrayList<>(List.of("Block Size (B)", "Batch Size", "B/W (GB/Sec)"));
    if (pairs > 1) {
      heads.add("Aggregate B/W");
    }
    heads.add("Avg Lat. (us)");
    for (String phase : List.of("Prep", "Post", "Tx")) {
      heads.addAll(List.of("Avg " + phase + " (us)", "P99 " + phase + " (us)"));
    }
    IO.println();
    printLine(heads);
    IO.println("-".repeat(heads.size() * COLUMN_CHARS));
  }

  private static void printSetting(String name, Object value) {
    IO.println("%-20s: %s".formatted(name, value));
  }

  /** Returns the mean and the 99th percentile. */
  private static List<String> spread(List<Loop> loops, Function<Loop, LongStream.Builder> phase) {
    long[] nanos =
        loops.stream().map(phase).flatMapToLong(LongStream.Builder::build).sorted().toArray();
    double mean = LongStream.of(nanos).average().orElseThrow();
    return List.of(number(mean / 1e3, 1), number(nanos[(int) (nanos.length * 0.99)] / 1e3, 1));
  }

  private static String number(double value, int decimals) {
    return BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP).toPlainString();
  }

  private static void printLine(List<String> cells) {
    IO.println(cells.stream().map(Table::pad).collect(Collectors.joining()).stripTrailing());
  }

  private static String pad(String cell) {
    return cell + " ".repeat(Math.max(1, COLUMN_CHARS - cell.length()));
  }
}
