package dev.tutti.transfer;

import dev.tutti.config.Variables;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.net.Network;
import dev.tutti.os.Linux;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * An agent's settings.
 *
 * @param transports the back ends allowed, best first
 * @param loopbackOnly whether other hosts are shut out
 * @param nativeCalls whether Linux's calls may be used, and are there
 */
record AgentSettings(
    Variables variables,
    List<String> transports,
    long timeoutNanos,
    Network network,
    boolean loopbackOnly,
    boolean nativeCalls,
    FabricLibrary.Use fabricUse) {

  static final String SHM = "shm";
  static final String TCP = "tcp";
  private static final List<String> FABRICS = List.of("ofi", "ucx");

  AgentSettings {
    if (network.encrypts() && !Collections.disjoint(transports, FABRICS)) {
      throw new IllegalArgumentException(
          "TUTTI_TLS is on, but ofi and ucx cannot encrypt; take them out of TUTTI_TRANSPORTS");
    }
  }

  static AgentSettings of(Variables variables) {
    boolean hasAddress = variables.has("TUTTI_INTERFACE") || variables.has("TUTTI_ADDRESS");
    return new AgentSettings(
        variables,
        variables.parse("TUTTI_TRANSPORTS", "shm,tcp", AgentSettings::transports),
        variables.parse("TUTTI_TIMEOUT", "10m", Variables::duration).toNanos(),
        Network.of(variables),
        !variables.parse("TUTTI_REMOTE_AGENTS", hasAddress ? "on" : "off", Variables::onOrOff),
        variables.parse("TUTTI_NATIVE", "on", Variables::onOrOff) && Linux.available(),
        variables.parse("TUTTI_DEVICE_MEMORY", "off", Variables::onOrOff)
            ? FabricLibrary.Use.DEVICE_TRANSFERS
            : FabricLibrary.Use.TRANSFERS);
  }

  private static List<String> transports(String text) {
    List<String> names =
        Stream.of(text.toLowerCase(Locale.ROOT).split("[,;\\s]+", -1))
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    if (names.isEmpty()
        || !names.stream()
            .allMatch(name -> name.equals(SHM) || name.equals(TCP) || FABRICS.contains(name))) {
      throw new IllegalArgumentException("it must list some of shm, tcp, ofi and ucx");
    }
    return names;
  }

  List<String> fabrics() {
    return transports.stream().filter(FABRICS::contains).toList();
  }
}
