package dev.tutti;

/**
 * What a receive got.
 *
 * @param source the rank that sent the message, or {@link Communicator#NO_RANK}
 * @param tag the message's tag
 * @param count the number of elements received
 */
public record Status(int source, int tag, long count) {}
