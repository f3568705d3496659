package dev.tutti.schedule;

/** A pure function that writes any rank's schedule, for any number of ranks. */
public interface Algorithm {
  /** Returns the name that users choose it by. */
  String name();

  void write(ScheduleBuilder schedule);

  Timing timing(int ranks);

  /** Returns the most blocks that any rank packs into one message, whatever the root. */
  default int widestMessage(int ranks) {
    return 1;
  }

  /** Returns how many blocks it cuts a span into that is not already one block for each rank. */
  default int parts(int ranks) {
    return 1;
  }

  /** Returns whether it suits every operator: it combines in rank order, and packs no blocks. */
  default boolean suitsEveryOperator() {
    return true;
  }

  default Schedule schedule(Shape shape, int rank, int ranks, int root) {
    ScheduleBuilder builder = new ScheduleBuilder(shape, rank, ranks, root);
    write(builder);
    return builder.build();
  }
}
