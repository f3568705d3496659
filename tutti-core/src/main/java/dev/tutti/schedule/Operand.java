package dev.tutti.schedule;

/** Where a step reads or writes. */
public sealed interface Operand {
  /**
   * Returns whether this holds an unfinished reduction. Partial values of the 16-bit floats are
   * kept as float32, and partial averages are still sums.
   */
  boolean partial();

  /** A rank's own memory. */
  enum Area {
    IN,
    OUT,
    /** Holds one slice of each of its blocks, so nothing in it outlives a slice. */
    SCRATCH
  }

  /** One block of this rank's memory. */
  record Block(Area area, int index, boolean partial) implements Operand {}

  /**
   * The next message to or from a peer, or one piece of it.
   *
   * @param reply whether it carries the result of the reduction that the last message in the other
   *     direction fed, which lets the reducing rank write it in place
   * @param piece which of the message's blocks this is; they are used in order
   */
  record Peer(int rank, boolean partial, boolean reply, int piece, int pieces) implements Operand {
    public Peer asPartial(boolean isPartial) {
      return new Peer(rank, isPartial, reply, piece, pieces);
    }

    public Peer asReply() {
      return new Peer(rank, partial, true, piece, pieces);
    }

    public Peer piece(int index, int count) {
      return new Peer(rank, partial, reply, index, count);
    }
  }
}
