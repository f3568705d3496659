package dev.tutti.composite;

import dev.tutti.Communicator;
import dev.tutti.ReduceOp;
import dev.tutti.Span;
import java.util.function.Supplier;

/**
 * Makes several collectives count as one call.
 *
 * <p>The call opens with an all-reduce of nothing, whose operator is named after what the ranks
 * must agree on. That sends no message, but goes into the stamp of every later one. So ranks that
 * differ get a mismatch that quotes the name, and no part pairs with a part of another call.
 */
public final class Composite {
  private static final Span NOTHING = Span.of(new byte[0]);

  private Composite() {}

  /**
   * Runs a call.
   *
   * @param check throws {@link IllegalArgumentException}, or returns the terms to agree on
   * @param parts makes the collectives
   */
  public static <T> T run(
      Communicator comm, String method, Supplier<String> check, Supplier<T> parts) {
    String terms;
    try {
      terms = check.get();
    } catch (IllegalArgumentException bad) {
      declare(comm, method + " with a bad argument");
      throw new IllegalArgumentException(
          method + " on rank " + comm.rank() + ": " + bad.getMessage(), bad);
    }
    declare(comm, terms);
    try {
      return parts.get();
    } catch (RuntimeException | Error thrown) {
      comm.abort(); // The others may be waiting for the next part.
      throw thrown;
    }
  }

  private static void declare(Communicator comm, String terms) {
    comm.allReduce(NOTHING, ReduceOp.of(terms, 1, true, (_, _, _) -> {}));
  }
}
