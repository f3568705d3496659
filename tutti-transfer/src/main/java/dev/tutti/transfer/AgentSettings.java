package dev.tutti.transfer;

import dev.tutti.config.Variables;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.net.Network;
import dev.tutti.net.Transport;
import dev.tutti.os.Linux;
import java.util.List;

/**
 * An agent's settings.
 *
 * @param transports the back ends allowed, best first
 * @param loopbackOnly whether other hosts are shut out
 * @param nativeCalls whether Linux's calls may be used, and are there
 */
record AgentSettings(
    Variables variables,
    List<Transport> transports,
    long timeoutNanos,
    Network network,
    boolean loopbackOnly,
    boolean nativeCalls,
    FabricLibrary.Use fabricUse) {

  static AgentSettings of(Variables variables) {
    boolean hasAddress = variables.has("TUTTI_INTERFACE") || variables.has("TUTTI_ADDRESS");
    Network network = Network.of(variables);
    return new AgentSettings(
        variables,
        Transport.allowedBy(variables, network),
        variables.parse("TUTTI_TIMEOUT", "10m", Variables::duration).toNanos(),
        network,
        !variables.parse("TUTTI_REMOTE_AGENTS", hasAddress ? "on" : "off", Variables::onOrOff),
        variables.parse("TUTTI_NATIVE", "on", Variables::onOrOff) && Linux.available(),
        variables.parse("TUTTI_DEVICE_MEMORY", "off", Variables::onOrOff)
            ? FabricLibrary.Use.DEVICE_TRANSFERS
            : FabricLibrary.Use.TRANSFERS);
  }

  List<String> fabrics() {
    return transports.stream().filter(Transport::isFabric).map(Transport::toString).toList();
  }
}
