package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.time.Duration;

/** Opens the rendezvous of a job, once its settings have been checked. */
@FunctionalInterface
public interface RendezvousSource {
  Rendezvous open(Variables variables, Duration timeout) throws IOException;
}
