package dev.tutti.cli.bench;

import dev.tutti.Communicator;
import dev.tutti.Peer;
import dev.tutti.cli.gpu.Card;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** A form in which rank 0 gives the results as they come. */
interface Report {
  /** Where one rank runs. */
  record Member(int rank, int group, long pid, String host, Card card) {
    /** Returns all the ranks of a job. */
    static List<Member> of(Communicator world, IntUnaryOperator groupOfRank, List<Card> cards) {
      List<Member> members = new ArrayList<>();
      for (int rank = 0; rank < world.size(); rank++) {
        Peer peer = world.peer(rank);
        members.add(
            new Member(
                rank, groupOfRank.applyAsInt(rank), peer.pid(), peer.host(), cards.get(rank)));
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

  /**
   * Starts a sweep.
   *
   * @param maxBytes less than was asked if memory is short
   * @param devicePath how the calls run on GPUs, or empty for host memory
   */
  void begin(List<Member> members, long maxBytes, String devicePath) throws IOException;

  void add(Row row) throws IOException;

  void end(Summary summary) throws IOException;
}
