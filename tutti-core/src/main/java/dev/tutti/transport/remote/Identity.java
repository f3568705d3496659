package dev.tutti.transport.remote;

import dev.tutti.net.Network;
import dev.tutti.net.Secret;
import java.time.Duration;

/**
 * Who a rank is on the network, and how it proves that.
 *
 * @param loopbackOnly whether the whole job shares this network stack
 * @param timeout how long to try to reach a peer
 */
public record Identity(
    Network network,
    Secret secret,
    long job,
    int rank,
    boolean loopbackOnly,
    boolean nativeCalls,
    Duration timeout) {}
