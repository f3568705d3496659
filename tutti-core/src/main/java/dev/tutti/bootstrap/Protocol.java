package dev.tutti.bootstrap;

import dev.tutti.config.Variables;

/** The ways in which the ranks of a job can meet. */
public enum Protocol {
  /** A job of one rank meets nobody. */
  ALONE,
  /** PMI-1, on an inherited socket. */
  PMI_FD,
  /** PMI-1, on a connection to the launcher. */
  PMI_PORT,
  PMIX,
  /** The TCPStore of torchrun's agent. */
  TORCH_STORE,
  /** Tutti's own, at a {@code tcp:} or {@code file:} URI. */
  TUTTI_STORE;

  /** Returns whether some launcher around this process serves it. */
  boolean isOffered(Variables variables) {
    return switch (this) {
      case PMI_FD -> variables.has("PMI_FD");
      case PMI_PORT -> variables.has("PMI_PORT") && variables.has("PMI_ID");
      case PMIX -> variables.has("PMIX_NAMESPACE") && variables.has("PMIX_RANK");
      case TORCH_STORE -> variables.get("TORCHELASTIC_USE_AGENT_STORE").orElse("").equals("True");
      case ALONE, TUTTI_STORE -> false;
    };
  }

  /** Returns whether it can stand in for a variable that holds the job's size. */
  boolean tellsSize() {
    return this == PMI_PORT || this == PMIX;
  }
}
