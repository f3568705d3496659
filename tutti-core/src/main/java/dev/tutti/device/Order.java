package dev.tutti.device;

import dev.tutti.Collective;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;

/** A checked collective that all ranks have agreed on. Addresses are the device's. */
public interface Order {
  Collective collective();

  DataType type();

  ReduceOp op();

  int root();

  long stream();

  /** Returns the address of the input, or 0 if this rank has none. */
  long in();

  /** Returns the address of the output, or 0 if this rank has none. */
  long out();

  /** Returns the size of the largest block, or of the span if it is not cut by rank. */
  long blockBytes();

  /** Returns the address of the part of the input that is meant for a rank. */
  long addressFor(int peer);

  long bytesFor(int peer);

  /** Returns the address of the part of the output that a rank fills. */
  long addressFrom(int peer);

  long bytesFrom(int peer);
}
