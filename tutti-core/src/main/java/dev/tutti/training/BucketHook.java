package dev.tutti.training;

import dev.tutti.Communicator;
import dev.tutti.DataType;
import dev.tutti.ReduceOp;

/**
 * Averages a full bucket over all ranks. Every rank's hook is called for the same buckets in the
 * same order, on the caller's thread, and must make the same collective calls. If it throws, the
 * communicator is aborted.
 */
@FunctionalInterface
public interface BucketHook {
  /** One all-reduce, in place, wherever the gradients lie. */
  BucketHook AVERAGE =
      (Anywhere)
          (comm, bucket) -> comm.async().allReduce(bucket.gradients(), ReduceOp.AVERAGE)::await;

  /** Sends {@code FLOAT32} gradients as {@code FLOAT16}, which ends at 65,504. */
  BucketHook FLOAT16 = new Compression(DataType.FLOAT16);

  /** Sends {@code FLOAT32} gradients as {@code BFLOAT16}, which keeps their range and 8 bits. */
  BucketHook BFLOAT16 = new Compression(DataType.BFLOAT16);

  /**
   * A hook that takes a device's gradients where they lie. Any other gets a copy in host memory,
   * which then goes back to the device.
   */
  @FunctionalInterface
  interface Anywhere extends BucketHook {}

  /** The rest of a hook's work on a bucket. */
  @FunctionalInterface
  interface Completion {
    /** Returns once the bucket's gradients hold the result. It may make more collective calls. */
    void await();
  }

  /** Starts the work, preferably without waiting for other ranks. */
  Completion start(Communicator comm, Bucket bucket);
}
