package dev.tutti.runtime;

import dev.tutti.config.Variables;
import dev.tutti.net.Network;
import dev.tutti.net.Transport;
import dev.tutti.tuning.Preferences;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A job's settings.
 *
 * @param transports those allowed, in order of preference
 * @param nativeCalls whether Linux's calls may be used, where there are any
 * @param rack where this host is in the network; hosts sort by it
 * @param simulatedHosts how many hosts to deal each real one's ranks out to
 */
record Settings(
    Variables variables,
    Duration timeout,
    List<Transport> transports,
    int streams,
    Network network,
    Preferences preferences,
    boolean nativeCalls,
    String rack,
    int simulatedHosts) {

  private static final int MAX_STREAMS = 16;

  static Settings of(Variables variables) {
    Network network = Network.of(variables);
    return new Settings(
        variables,
        variables.parse("TUTTI_TIMEOUT", "10m", Variables::duration),
        Transport.allowedBy(variables, network),
        variables.parse("TUTTI_STREAMS", "1", text -> Variables.count(text, MAX_STREAMS)),
        network,
        Preferences.of(variables),
        variables.parse("TUTTI_NATIVE", "on", Variables::onOrOff),
        variables.get("TUTTI_RACK").orElseGet(() -> slurmSwitches(variables)),
        variables.parse(
            "TUTTI_SIMULATED_HOSTS", "1", text -> Variables.count(text, Integer.MAX_VALUE)));
  }

  /** Slurm gives the switches from the top down and then the node, with dots between. */
  private static String slurmSwitches(Variables variables) {
    long switches =
        variables
            .get("SLURM_TOPOLOGY_ADDR_PATTERN")
            .orElse("node")
            .chars()
            .filter(each -> each == '.')
            .count();
    return Arrays.stream(variables.get("SLURM_TOPOLOGY_ADDR").orElse("").split("\\.", -1))
        .limit(switches)
        .collect(Collectors.joining("."));
  }

  boolean prefersSharedMemory() {
    return transports.getFirst() == Transport.SHM;
  }

  /** Returns the transport for ranks that share no memory, or SHM if none is allowed. */
  Transport betweenHosts() {
    return transports.stream()
        .filter(each -> each != Transport.SHM)
        .findFirst()
        .orElse(Transport.SHM);
  }

  /** Returns the settings that all ranks must share, by name. */
  Map<String, String> shared() {
    Map<String, String> shared = new LinkedHashMap<>();
    shared.put("the version of Tutti", Version.CURRENT);
    shared.put("the byte order", ByteOrder.nativeOrder().toString());
    shared.put("TUTTI_TRANSPORTS", transports.toString());
    shared.put("TUTTI_STREAMS", Integer.toString(streams));
    shared.put("TUTTI_TLS", network.encrypts() ? "on" : "off");
    shared.putAll(preferences.tuning().shared());
    shared.put("TUTTI_ALGORITHMS", preferences.rules().toString());
    shared.put("TUTTI_COST_MODEL", preferences.costs().text());
    shared.put("TUTTI_REPRODUCIBLE", preferences.reproducible() ? "on" : "off");
    return shared;
  }
}
