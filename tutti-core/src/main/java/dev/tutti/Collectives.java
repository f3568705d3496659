package dev.tutti;

import org.jspecify.annotations.Nullable;

/**
 * The collectives that take spans, in a form that returns a handle. Each means what the method of
 * the same name in {@link Communicator} does.
 *
 * @param <H> the handle
 */
public interface Collectives<H> {
  H barrier();

  H broadcast(Span data, int root);

  H reduce(Span in, @Nullable Span out, ReduceOp op, int root);

  default H allReduce(Span inOut, ReduceOp op) {
    return allReduce(inOut, inOut, op);
  }

  H allReduce(Span in, Span out, ReduceOp op);

  H allGather(Span in, Span out);

  H allGatherV(Span in, Span out, long[] counts);

  H reduceScatter(Span in, Span out, ReduceOp op);

  H reduceScatterV(Span in, Span out, long[] counts, ReduceOp op);

  H allToAll(Span in, Span out);

  H allToAllV(Span in, long[] inCounts, Span out, long[] outCounts);

  H gather(Span in, @Nullable Span out, int root);

  H gatherV(Span in, @Nullable Span out, long @Nullable [] counts, int root);

  H scatter(@Nullable Span in, Span out, int root);

  H scatterV(@Nullable Span in, long @Nullable [] counts, Span out, int root);

  H scan(Span in, Span out, ReduceOp op);

  H exclusiveScan(Span in, Span out, ReduceOp op);
}
