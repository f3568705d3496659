package dev.tutti.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tutti.PeerFailedException;
import dev.tutti.bootstrap.Rendezvous;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A round of a rendezvous in which each rank either has a result or has failed, and all learn it.
 */
final class Outcomes {
  /** One rank's part. */
  interface Attempt {
    String run() throws IOException;
  }

  private Outcomes() {}

  /**
   * Returns every rank's result, or on every rank throws over the first that failed.
   *
   * @param complaint a format for that rank's number and its error
   */
  static List<String> share(Rendezvous ranks, String complaint, Attempt attempt)
      throws IOException {
    String own;
    try {
      own = "+" + attempt.run();
    } catch (IOException e) {
      own = "-" + requireNonNullElse(e.getMessage(), e);
    }
    List<String> results = new ArrayList<>();
    for (byte[] bytes : ranks.allGather(own.getBytes(UTF_8))) {
      String outcome = new String(bytes, UTF_8);
      if (outcome.startsWith("-")) {
        throw new PeerFailedException(
            complaint.formatted(results.size(), outcome.substring(1)), results.size());
      }
      results.add(outcome.substring(1));
    }
    return results;
  }
}
