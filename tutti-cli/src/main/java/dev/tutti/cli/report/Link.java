package dev.tutti.cli.report;

/**
 * One direction between two hosts.
 *
 * @param latencyMicros half of a short message's round trip
 * @param bandwidth in GB/s, for messages of {@code bytes}
 */
public record Link(String from, String to, long bytes, double latencyMicros, double bandwidth) {}
