package dev.tutti.trace;

/** Sums over calls that have ended. They have one writer at a time, and a reader may lag. */
final class Counters {
  long calls;
  long nanos;
  long bytes;
  long errors;
  long slowCalls;
}
