package dev.tutti;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a {@link Communicator}, prepared once and started often. Preparing is local; each
 * start is one non-blocking call, as in {@link AsyncCalls}.
 */
public interface PreparedCalls extends Collectives<PreparedCall<Work>> {
  PreparedCall<ResultWork<byte[]>> broadcastBytes(byte @Nullable [] payload, int root);

  PreparedCall<ResultWork<byte[][]>> allGatherBytes(byte[] payload);

  PreparedCall<Work> send(Span data, int to, int tag);

  PreparedCall<ResultWork<Status>> receive(Span into, int from, int tag);

  default PreparedCall<ResultWork<Status>> sendReceive(Span data, int to, Span into, int from) {
    return sendReceive(data, to, into, from, 0);
  }

  PreparedCall<ResultWork<Status>> sendReceive(Span data, int to, Span into, int from, int tag);

  PreparedCall<ResultWork<List<Status>>> exchange(Batch batch);
}
