package dev.tutti.bootstrap;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;

/**
 * Where the ranks of a job meet.
 *
 * @param address a URI, or the descriptor of {@code PMI_FD}, or a PMIx namespace
 */
public record MeetingPlace(Protocol protocol, String address) {
  private static final String RENDEZVOUS = "TUTTI_RENDEZVOUS";

  /**
   * Chooses, and contacts nothing. The user's explicit choice comes first, then the launcher's
   * store, PyTorch's variables, and Slurm's list of hosts.
   *
   * @throws IllegalArgumentException if there is no way to meet
   */
  public static MeetingPlace choose(Launch launch, Variables variables) {
    if (launch.size().orElse(0) == 1) {
      return new MeetingPlace(Protocol.ALONE, "");
    }
    if (variables.has(RENDEZVOUS)) {
      if (launch.size().isEmpty()) {
        throw new IllegalArgumentException(
            "TUTTI_RENDEZVOUS is set, but only the store of '%s' knows the job's size. Unset it, or set TUTTI_RANK and TUTTI_SIZE."
                .formatted(launch.launcher()));
      }
      URI place = variables.parse(RENDEZVOUS, "", MeetingPlace::parse);
      return place.getScheme().equals("env")
          ? master(launch, variables)
          : new MeetingPlace(Protocol.TUTTI_STORE, place.toString());
    }
    Optional<Protocol> store = launch.launcher().store(variables);
    if (store.isPresent()) {
      return switch (store.get()) {
        case PMI_FD -> new MeetingPlace(Protocol.PMI_FD, variables.get("PMI_FD").orElseThrow());
        case PMI_PORT ->
            new MeetingPlace(Protocol.PMI_PORT, "tcp://" + variables.get("PMI_PORT").orElseThrow());
        case PMIX -> new MeetingPlace(Protocol.PMIX, variables.get("PMIX_NAMESPACE").orElseThrow());
        default -> master(launch, variables);
      };
    }
    if (variables.has("MASTER_ADDR") || variables.has("MASTER_PORT")) {
      return master(launch, variables);
    }
    if (launch.launcher() == Launcher.SLURM && variables.has("SLURM_STEP_NODELIST")) {
      return new MeetingPlace(
          Protocol.TUTTI_STORE, tcp(SlurmStep.firstHost(variables), SlurmStep.port(variables)));
    }
    throw new IllegalArgumentException(
        "The launcher '%s' (%s) gives the ranks no way to meet. Set TUTTI_RENDEZVOUS to tcp://HOST:PORT, where HOST is rank 0's, or to file:///DIRECTORY, which all can write; or set MASTER_ADDR and MASTER_PORT."
            .formatted(launch.launcher(), launch.evidence()));
  }

  private static URI parse(String text) {
    if (!text.matches("env:/{0,2}|tcp://.+|file:.+")) {
      throw new IllegalArgumentException("it must be env://, tcp://HOST:PORT or file:///DIRECTORY");
    }
    return URI.create(text.startsWith("env:") ? "env:/" : text);
  }

  /** PyTorch's {@code env://}: rank 0 listens there, unless torchrun already does. */
  private static MeetingPlace master(Launch launch, Variables variables) {
    for (String name : new String[] {"MASTER_ADDR", "MASTER_PORT"}) {
      if (!variables.has(name)) {
        throw new IllegalArgumentException(
            name + " is missing. Ranks that meet by env:// need both MASTER_ADDR and MASTER_PORT.");
      }
    }
    int port = variables.parse("MASTER_PORT", "", LauncherAddress::port);
    String address = variables.parse("MASTER_ADDR", "", host -> tcp(host, port));
    if (!Protocol.TORCH_STORE.isOffered(variables)) {
      return new MeetingPlace(Protocol.TUTTI_STORE, address);
    }
    if (launch.launcher() != Launcher.TORCHRUN && launch.launcher() != Launcher.ENV) {
      throw new IllegalArgumentException(
          "MASTER_PORT belongs to torchrun, but the ranks are those of '%s' (%s). Give them a place of their own in TUTTI_RENDEZVOUS."
              .formatted(launch.launcher(), launch.evidence()));
    }
    return new MeetingPlace(Protocol.TORCH_STORE, address);
  }

  private static String tcp(String host, int port) {
    boolean bareIpv6 = host.indexOf(':') != host.lastIndexOf(':') && !host.startsWith("[");
    if (!bareIpv6 && !host.matches("[\\w.-]+|\\[.+]")) {
      throw new IllegalArgumentException("it must be a host's name or address, with no port");
    }
    return "tcp://" + (bareIpv6 ? "[" + host + "]" : host) + ":" + port;
  }

  Rendezvous open(Launch launch, Variables variables, Duration timeout) throws IOException {
    int rank = launch.rank();
    return switch (protocol) {
      case ALONE -> new ThreadMeeting(1, timeout).seat(0);
      case PMI_FD ->
          LauncherRendezvous.open(launch, timeout, () -> PmiStore.onDescriptor(launch, variables));
      case PMI_PORT ->
          LauncherRendezvous.open(launch, timeout, () -> PmiStore.onPort(variables, timeout));
      case PMIX -> LauncherRendezvous.open(launch, timeout, () -> new PmixStore(variables));
      case TORCH_STORE ->
          TorchRendezvous.open(
              LauncherAddress.parse(address),
              rank,
              launch.size().orElseThrow(),
              variables,
              timeout);
      case TUTTI_STORE ->
          StoreRendezvous.open(
              URI.create(address),
              rank,
              launch.size().orElseThrow(),
              launch.launcher() == Launcher.SLURM ? SlurmStep.withJobName(variables) : variables,
              timeout);
    };
  }

  @Override
  public String toString() {
    return (protocol + " " + address).strip();
  }
}
