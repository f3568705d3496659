package dev.tutti;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a {@link Communicator}, returning at once. Collectives still run in the order of
 * their calls. Another thread may touch the spans, so segments of a confined arena are refused.
 */
public interface AsyncCalls extends Collectives<Work> {
  ResultWork<byte[]> broadcastBytes(byte @Nullable [] payload, int root);

  ResultWork<byte[][]> allGatherBytes(byte[] payload);

  Work send(Span data, int to, int tag);

  ResultWork<Status> receive(Span into, int from, int tag);

  default ResultWork<Status> sendReceive(Span data, int to, Span into, int from) {
    return sendReceive(data, to, into, from, 0);
  }

  ResultWork<Status> sendReceive(Span data, int to, Span into, int from, int tag);

  ResultWork<List<Status>> exchange(Batch batch);
}
