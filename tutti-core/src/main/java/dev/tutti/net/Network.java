package dev.tutti.net;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A process's network settings, and the way to listen and dial by them. Threads may share it. */
public final class Network {
  private final Ports ports;
  private final Interfaces interfaces;
  private final List<String> advertised;
  private final @Nullable Tls tls;

  private Network(Variables variables) {
    ports = variables.parse("TUTTI_PORTS", "0", Ports::parse);
    interfaces = variables.parse("TUTTI_INTERFACE", "", Interfaces::new);
    advertised = variables.parse("TUTTI_ADDRESS", "", Network::hosts);
    String byDefault = variables.has(Tls.KEY_STORE) ? "on" : "off";
    tls = variables.parse("TUTTI_TLS", byDefault, Variables::onOrOff) ? new Tls(variables) : null;
  }

  /**
   * Reads the settings.
   *
   * @throws IllegalArgumentException if one is wrong
   */
  public static Network of(Variables variables) {
    return new Network(variables);
  }

  private static List<String> hosts(String text) {
    List<String> hosts = text.isEmpty() ? List.of() : List.of(text.split(" *, *", -1));
    if (hosts.contains("")) {
      throw new IllegalArgumentException("it must list addresses or host names");
    }
    return hosts;
  }

  public boolean encrypts() {
    return tls != null;
  }

  /**
   * Returns the addresses to advertise to other hosts, best first.
   *
   * @param hint this host's end of the connection that reached the coordinator
   */
  public List<InetAddress> addresses(Optional<InetAddress> hint) throws IOException {
    if (advertised.isEmpty()) {
      return interfaces.choose(Interfaces.ofThisHost(), hint);
    }
    List<InetAddress> addresses = new ArrayList<>();
    for (String host : advertised) {
      try {
        addresses.addAll(List.of(InetAddress.getAllByName(host)));
      } catch (UnknownHostException e) {
        throw new IOException("TUTTI_ADDRESS names an unknown host: " + e.getMessage(), e);
      }
    }
    return List.copyOf(addresses);
  }

  /**
   * Listens on a free port of {@code TUTTI_PORTS}.
   *
   * @param accepted takes over each proven wire, on the listener's thread, and must not block
   */
  public Listener listen(
      Secret secret, long job, int rank, boolean loopbackOnly, BiConsumer<Greeting, Wire> accepted)
      throws IOException {
    return listen(secret, job, rank, ports.bind(loopbackOnly), accepted);
  }

  /**
   * Listens at exactly one address, which may be the wildcard. Port 0 means as in {@link #listen}.
   */
  public Listener listenAt(
      Secret secret,
      long job,
      int rank,
      InetSocketAddress address,
      BiConsumer<Greeting, Wire> accepted)
      throws IOException {
    List<InetAddress> host = List.of(address.getAddress());
    int port = address.getPort();
    return listen(
        secret, job, rank, port == 0 ? ports.bind(host) : Ports.bind(host, port), accepted);
  }

  private Listener listen(
      Secret secret,
      long job,
      int rank,
      List<ServerSocketChannel> sockets,
      BiConsumer<Greeting, Wire> accepted)
      throws IOException {
    Greeting own = new Greeting(job, rank, 0);
    return new Listener(
        sockets,
        Listener.Limits.USUAL,
        wire -> Handshake.listening(wire, secret, tls, own),
        accepted);
  }

  /**
   * Returns a wire to the first candidate that proves to be the expected rank. It tries each once.
   *
   * @throws java.net.ConnectException if all refused or were somebody else
   * @throws java.net.SocketTimeoutException if the time ran out
   * @throws AuthenticationException if the secrets or the TLS settings differ
   */
  public Wire dial(
      Secret secret,
      List<InetSocketAddress> candidates,
      Greeting own,
      int expectedRank,
      Duration timeout)
      throws IOException {
    return new Race(candidates, wire -> Handshake.dialing(wire, secret, tls, own, expectedRank))
        .run(timeout);
  }

  /** Returns an address as a user would write it. */
  static String describe(InetSocketAddress address) {
    String host =
        address.isUnresolved() ? address.getHostString() : address.getAddress().getHostAddress();
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host)
        + ":"
        + address.getPort();
  }
}
