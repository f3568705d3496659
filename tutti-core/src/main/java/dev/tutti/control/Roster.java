package dev.tutti.control;

import org.jspecify.annotations.Nullable;

/** What a rank can find out about the members of its group, whatever they are doing. */
public interface Roster {
  /** How long to wait for answers that only go into a report, on which nobody will act. */
  long REPORT_PATIENCE_NANOS = 500_000_000;

  /** What has become of a member. */
  enum Fate {
    PRESENT,
    CLOSED,
    /** Its JVM shut down without closing the group. */
    EXITED,
    DIED,
    /** It closed or died, or the network does not reach it. */
    UNREACHABLE
  }

  int size();

  /** Returns a member's calls, as far as they are known here. */
  CallLog log(int rank);

  /**
   * Returns what is known of a member.
   *
   * @param thorough whether to look in the process table, which is slow
   */
  Fate fate(int rank, boolean thorough);

  /** Asks for news of a member on another host, unless that was done just now. It does not wait. */
  void inquire(int rank);

  /** Asks for news of members on other hosts, and waits up to so long for their answers. */
  void consult(int[] ranks, long patienceNanos);

  /** Returns whether a member is stopped, or did not answer when it was last consulted. */
  boolean isSilent(int rank);

  /** Returns whether a member can be asked without making a new connection. */
  boolean isInTouch(int rank);

  /** Names a member for a message, as in {@code rank 1 (node7, pid 4242)}. */
  String name(int rank);

  /** Returns the latest ballot that is known of a member. */
  @Nullable Ballot ballot(int rank);

  /** Publishes this rank's ballot to every member. */
  void cast(Ballot ballot);

  /** Tells the members that the group has failed. */
  void announceFailure();

  /** Tells the members that this rank has left. */
  void announceLeaving();
}
