package dev.tutti;

/**
 * A member of a group, and how this rank reaches it.
 *
 * @param hostNumber what all ranks of its host have in common: the lowest of their ranks in the job
 * @param transport as in {@code TUTTI_TRANSPORTS}
 * @param address for people; empty over shared memory, and until the two have connected
 */
public record Peer(String host, int hostNumber, long pid, String transport, String address) {}
