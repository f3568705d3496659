package dev.tutti.training;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.Communicator;
import dev.tutti.MismatchException;
import dev.tutti.ReduceOp;
import java.util.List;
import java.util.Optional;

/**
 * Compares each rank's model with rank 0's, at a cost that grows with the logarithm of the ranks.
 */
final class Agreement {
  private static final String SEPARATOR = "\0";

  private Agreement() {}

  /** Returns the same mismatch on every rank, that of the lowest which differs, if any does. */
  static Optional<MismatchException> findMismatch(Communicator comm, List<Tensor> tensors) {
    List<String> own = tensors.stream().map(Tensor::description).toList();
    String joined = broadcast(comm, String.join(SEPARATOR, own), 0);
    List<String> first = joined.isEmpty() ? List.of() : List.of(joined.split(SEPARATOR, -1));
    long culprit = comm.allReduce(own.equals(first) ? comm.size() : comm.rank(), ReduceOp.MIN);
    if (culprit == comm.size()) {
      return Optional.empty();
    }
    String message = broadcast(comm, contrast(first, own, comm.rank()), (int) culprit);
    return Optional.of(new MismatchException(message));
  }

  private static String contrast(List<String> first, List<String> own, int rank) {
    int at = 0;
    while (at < Math.min(first.size(), own.size()) && first.get(at).equals(own.get(at))) {
      at++;
    }
    return "The models differ at tensor %d: rank %d has %s, but rank 0 has %s. Build the same model on every rank."
        .formatted(at, rank, tensor(own, at), tensor(first, at));
  }

  private static String tensor(List<String> descriptions, int index) {
    return index < descriptions.size() ? descriptions.get(index) : "no more";
  }

  private static String broadcast(Communicator comm, String text, int root) {
    return new String(comm.broadcastBytes(text.getBytes(UTF_8), root), UTF_8);
  }
}
