package dev.tutti.transfer;

/** A way to move pieces. It ends each run that it starts by calling {@link Run#moved}. */
interface Route {
  /** Returns the back end's name. */
  String name();

  /** Returns the longest piece. A run can be cancelled only between pieces. */
  long maxPieceBytes();

  /** Starts a run, and may finish it. The caller does not have the lock. */
  void start(Run run);

  /** Lets go of a run that has been stopped, if it is only waiting its turn. */
  default void withdraw(Run run) {}

  /** Does some of the work on the calling thread, and returns false if that is no help. */
  default boolean drive() {
    return false;
  }
}
