package dev.tutti.training;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import dev.tutti.Work;

/** Halves the traffic of 32-bit gradients. The sum is kept in floats, so it cannot overflow. */
record Compression(DataType type) implements BucketHook {
  @Override
  public Completion start(Communicator comm, Bucket bucket) {
    Span gradients = bucket.gradients();
    if (gradients.type() != DataType.FLOAT32) {
      return AVERAGE.start(comm, bucket);
    }
    Span compressed = bucket.scratch(type);
    Elementwise.convert(gradients, compressed);
    Work work = comm.async().allReduce(compressed, ReduceOp.AVERAGE);
    return () -> {
      work.await();
      Elementwise.convert(compressed, gradients);
    };
  }
}
