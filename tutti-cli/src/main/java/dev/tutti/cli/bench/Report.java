package dev.tutti.cli.bench;

import java.io.IOException;
import java.util.List;

/** A form in which rank 0 gives the results as they come. */
interface Report {
  /** Where one rank runs. */
  record Member(int rank, int group, long pid, String host) {}

  /**
   * The footer.
   *
   * @param busBandwidth the mean over both halves of every row
   * @param fastEnough whether that meets {@code NCCL_TESTS_MIN_BW}
   */
  record Summary(long wrong, double busBandwidth, boolean fastEnough) {
    boolean passed() {
      return wrong == 0 && fastEnough;
    }
  }

  /** Starts a sweep up to {@code maxBytes}, which is less than was asked if memory is short. */
  void begin(List<Member> members, long maxBytes) throws IOException;

  void add(Row row) throws IOException;

  void end(Summary summary) throws IOException;
}
