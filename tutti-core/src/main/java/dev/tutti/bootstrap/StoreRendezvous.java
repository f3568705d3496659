package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

/** Opens the meeting place that a URI names. */
public final class StoreRendezvous {
  private StoreRendezvous() {}

  public static Rendezvous open(
      URI place, int rank, int size, Variables variables, Duration timeout) throws IOException {
    return new FileRendezvous(Path.of(place), rank, size, timeout);
  }
}
