package dev.tutti.net;

/** Who dials, and what for. The handshake authenticates all three fields. */
public record Greeting(long job, int rank, int purpose) {}
