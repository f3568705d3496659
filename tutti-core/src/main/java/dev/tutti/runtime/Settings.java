package dev.tutti.runtime;

import dev.tutti.config.Variables;
import dev.tutti.net.Network;
import dev.tutti.tuning.Preferences;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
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

  enum Transport {
    SHM,
    TCP,
    OFI,
    UCX;

    boolean isFabric() {
      return this == OFI || this == UCX;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  Settings {
    for (Transport transport : transports) {
      if (transport.isFabric() && network.encrypts()) {
        throw new IllegalArgumentException(
            "TUTTI_TRANSPORTS allows %s, which cannot encrypt, but TLS is on. Use shm,tcp or set TUTTI_TLS=off."
                .formatted(transport));
      }
    }
  }

  static Settings of(Variables variables) {
    return new Settings(
        variables,
        variables.parse("TUTTI_TIMEOUT", "10m", Variables::duration),
        variables.parse("TUTTI_TRANSPORTS", "shm,tcp", Settings::transports),
        variables.parse("TUTTI_STREAMS", "1", text -> Variables.count(text, MAX_STREAMS)),
        Network.of(variables),
        Preferences.of(variables),
        variables.parse("TUTTI_NATIVE", "on", Variables::onOrOff),
        variables.get("TUTTI_RACK").orElseGet(() -> slurmSwitches(variables)),
        variables.parse(
            "TUTTI_SIMULATED_HOSTS", "1", text -> Variables.count(text, Integer.MAX_VALUE)));
  }

  private static List<Transport> transports(String text) {
    List<Transport> transports = new ArrayList<>();
    for (String name : text.toUpperCase(Locale.ROOT).split("[,;\\s]+", -1)) {
      switch (name) {
        case "" -> {}
        case "SHM", "TCP", "OFI", "UCX" -> transports.add(Transport.valueOf(name));
        default -> throw new IllegalArgumentException("the transports are shm, tcp, ofi and ucx");
      }
    }
    if (transports.isEmpty()) {
      throw new IllegalArgumentException("it must name one or more of shm, tcp, ofi and ucx");
    }
    return transports;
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
