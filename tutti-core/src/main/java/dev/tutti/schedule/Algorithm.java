package dev.tutti.schedule;

/** A pure function that writes any rank's schedule, for any number of ranks. */
public interface Algorithm {
  /** The order in which a reduction's terms are combined. */
  enum Order {
    /** As ((0 + 1) + 2) + 3, so that the bits depend on the ranks' numbers alone. */
    LEFT_TO_RIGHT,
    /** In rank order with any brackets, and packing no blocks, which suits every operator. */
    BY_RANK,
    ANY
  }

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

  /** Returns how it combines the ranks' values, if it does. */
  default Order order() {
    return Order.BY_RANK;
  }

  default Schedule schedule(Shape shape, int rank, int ranks, int root) {
    ScheduleBuilder builder = new ScheduleBuilder(shape, rank, ranks, root);
    write(builder);
    return builder.build();
  }
}
