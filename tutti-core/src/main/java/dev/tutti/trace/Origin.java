package dev.tutti.trace;

/**
 * Who wrote a file.
 *
 * @param job the id of the job's first group
 * @param clock a word that ranks have in common if they read the same {@link System#nanoTime}
 * @param network the transport between hosts
 * @param nanos what that clock showed at {@code epochNanos} by the wall clock
 */
public record Origin(
    long job,
    int rank,
    int ranks,
    long pid,
    long nanos,
    long epochNanos,
    String host,
    String clock,
    String network) {}
