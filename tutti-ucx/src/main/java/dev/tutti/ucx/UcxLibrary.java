package dev.tutti.ucx;

import dev.tutti.config.Variables;
import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.ffi.Signals;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The transport {@code ucx}. UCX spreads long messages over rails by itself. */
public final class UcxLibrary implements FabricLibrary {
  public UcxLibrary() {}

  @Override
  public String name() {
    return "ucx";
  }

  @Override
  public String version() throws IOException {
    return new Ucp(new Variables(System.getenv())).toString();
  }

  @Override
  public List<FabricEndpoint> open(Use use, Variables variables, boolean loopbackOnly)
      throws IOException {
    Ucp ucp = new Ucp(variables);
    Map<String, String> settings = new LinkedHashMap<>();
    Optional<String> transports = variables.get("UCX_TLS");
    transports.ifPresent(names -> settings.put("TLS", names));
    // UCX shares memory with a peer whose failure it must report only if it is told to. It warns of
    // the setting where it has no use for it.
    if (transports.orElse("all").matches("(?!\\^).*\\b(all|mm|sm|shm|posix|sysv)\\b.*")) {
      settings.put("MM_ERROR_HANDLING", "y");
    }
    variables
        .get("UCX_NET_DEVICES")
        .or(() -> Optional.of("lo").filter(_ -> loopbackOnly))
        .ifPresent(names -> settings.put("NET_DEVICES", names));
    long features =
        use == Use.MESSAGES ? Abi.UCP_FEATURE_TAG : Abi.UCP_FEATURE_TAG | Abi.UCP_FEATURE_RMA;
    return Signals.keptThrough(
        () -> List.of(new UcxEndpoint(ucp, new Worker(ucp, features, settings))));
  }
}
