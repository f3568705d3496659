package dev.tutti.control;

/** What a rank can find out about the members of its group, without their help. */
public interface Roster {
  int size();

  /** Returns a member's calls, as far as they are known here. */
  CallLog log(int rank);

  /** Returns whether a member's process is known to have ended. */
  boolean hasEnded(int rank);

  /** Names a member for a message, as in {@code rank 1 (node7, pid 4242)}. */
  String name(int rank);

  /** Has the members look at the board: the group has failed, or this rank has left. */
  void alert();
}
