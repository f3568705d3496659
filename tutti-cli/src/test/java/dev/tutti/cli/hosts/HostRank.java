package dev.tutti.cli.hosts;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.PeerFailedException;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Tutti;
import dev.tutti.TuttiException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.IntStream;

/** A rank of {@link ClusterTest}. It prints one line of what it found. */
final class HostRank {
  static final int FLOATS = 2 << 20;

  private HostRank() {}

  static void main(String[] args) throws IOException {
    try (Communicator comm = Tutti.connect()) {
      System.out.println(
          "rank "
              + comm.rank()
              + ": "
              + (args[0].equals("sum") ? sum(comm) : outliveLastRank(comm)));
    } catch (TuttiException e) {
      System.out.println(e);
    }
  }

  private static String sum(Communicator comm) throws IOException {
    float[] values = new float[FLOATS];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) (comm.rank() + i % 11);
    }
    long[] before = {sent("eth0"), sent("eth1")};
    comm.barrier();
    comm.allReduce(values, ReduceOp.SUM);
    comm.barrier();
    long wrong =
        IntStream.range(0, FLOATS)
            .filter(
                i ->
                    values[i]
                        != (float) (comm.size() * (comm.size() - 1) / 2 + comm.size() * (i % 11)))
            .count();
    int[] previous = new int[1];
    comm.sendReceive(
        Span.of(new int[] {comm.rank()}),
        (comm.rank() + 1) % comm.size(),
        Span.of(previous),
        Communicator.ANY_RANK);

    return String.format(
        Locale.ROOT,
        "%d wrong, after %d, local %d of %d, sent %s + %s",
        wrong,
        previous[0],
        comm.localRank(),
        comm.localSize(),
        spans(sent("eth0") - before[0]),
        spans(sent("eth1") - before[1]));
  }

  /** To the nearest quarter, since an interface also counts headers and what TCP sends again. */
  private static double spans(long bytes) {
    return Math.round(4.0 * bytes / FLOATS / DataType.FLOAT32.bytes()) / 4.0;
  }

  private static long sent(String device) throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/net/dev")).stream()
            .filter(each -> each.contains(device + ":"))
            .findFirst()
            .orElseThrow();
    return Long.parseLong(line.substring(line.indexOf(':') + 1).strip().split(" +", -1)[8]);
  }

  private static String outliveLastRank(Communicator comm) {
    try {
      comm.barrier(); // The death may reach a slow rank while it is still in this one.
      if (comm.rank() == comm.size() - 1) {
        Runtime.getRuntime().halt(0);
      }
      comm.barrier();
      return "no error";
    } catch (PeerFailedException e) {
      return "lost " + e.rank();
    }
  }
}
