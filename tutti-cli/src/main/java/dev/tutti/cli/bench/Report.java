package dev.tutti.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Communicator;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** A form in which rank 0 gives the results as they come. */
interface Report {
  /** Where one rank runs. */
  record Member(int rank, int group, long pid, String host) {
    /** Returns all the ranks of a job, which make this call together. */
    static List<Member> gather(Communicator world, IntUnaryOperator groupOfRank) {
      byte[][] names =
          world.allGatherBytes(ManagementFactory.getRuntimeMXBean().getName().getBytes(UTF_8));
      List<Member> members = new ArrayList<>();
      for (int rank = 0; rank < names.length; rank++) {
        String[] pidAndHost = new String(names[rank], UTF_8).split("@", 2);
        long pid = Long.parseLong(pidAndHost[0]);
        members.add(new Member(rank, groupOfRank.applyAsInt(rank), pid, pidAndHost[1]));
      }
      return members;
    }
  }

  /**
   * The footer.
   *
   * @param busBandwidth the mean over both halves of every row
   * @param fastEnough whether that meets the minimum
   * @param firstCallMicros the slowest rank's time for the first call, before any warm-up
   */
  record Summary(long wrong, double busBandwidth, boolean fastEnough, double firstCallMicros) {
    boolean passed() {
      return wrong == 0 && fastEnough;
    }
  }

  /** Starts a sweep up to {@code maxBytes}, which is less than was asked if memory is short. */
  void begin(List<Member> members, long maxBytes) throws IOException;

  void add(Row row) throws IOException;

  void end(Summary summary) throws IOException;
}
