package dev.tutti.trace;

/** How a call was made. Files hold the ordinals. */
public enum Form {
  BLOCKING,
  ASYNC,
  PREPARED
}
