package dev.tutti.transport;

/** The two kinds of traffic between two ranks. Neither holds the other up. */
public enum Lane {
  COLLECTIVES,
  MESSAGES
}
