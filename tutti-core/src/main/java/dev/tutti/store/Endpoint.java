package dev.tutti.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.config.Variables;
import dev.tutti.net.Greeting;
import dev.tutti.net.Listener;
import dev.tutti.net.Network;
import dev.tutti.net.Secret;
import dev.tutti.net.Wire;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a TCP store is, and what it takes to be let in. */
public final class Endpoint {
  /** {@link URI#getHost} will not do, as it rejects the underscores of containers' names. */
  private static final Pattern FORM =
      Pattern.compile("(?i:tcp)://(\\[[^\\]]+]|[^:/@\\[\\]?#]+):(\\d{1,5})/?");

  private static final int MAX_PORT = 65535;
  private final String host;
  private final int port;
  private final Network network;
  private final Secret secret;
  private final long job;

  /**
   * Reads a {@code tcp://host:port} URI and the settings.
   *
   * @param service keeps stores with different uses from being taken for each other
   */
  public Endpoint(URI place, String service, Variables variables) throws IOException {
    Matcher parts = FORM.matcher(place.toString());
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > MAX_PORT) {
      throw new IllegalArgumentException(
          "'" + place + "' must have the form tcp://host:port, with an IPv6 address in brackets");
    }
    host = parts.group(1);
    port = Integer.parseInt(parts.group(2));
    network = Network.of(variables);
    secret = Secret.find(variables);
    String name = service + "/" + variables.get("TUTTI_JOB").orElse("");
    job = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getMostSignificantBits();
  }

  public boolean encrypts() {
    return network.encrypts();
  }

  /** Refuses port 0, which only a host can use. */
  public void requirePort() {
    if (port == 0) {
      throw new IllegalArgumentException(this + " needs a port from 1 to 65535");
    }
  }

  Listener listen(Consumer<Wire> accepted) throws IOException {
    try {
      return network.listenAt(secret, job, 0, bindAddress(), (_, wire) -> accepted.accept(wire));
    } catch (BindException e) {
      throw new BindException(
          "Cannot listen at %s (%s). If another job or program has the port, choose another."
              .formatted(this, e.getMessage()));
    }
  }

  /**
   * Never looks the name up: a host's own name often maps to 127.0.1.1 there, and to an address
   * that is reachable everywhere else.
   */
  InetSocketAddress bindAddress() {
    InetSocketAddress everywhere = new InetSocketAddress(port);
    if (host.equalsIgnoreCase("localhost")) {
      return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }
    try {
      InetAddress literal = InetAddress.ofLiteral(host);
      return literal.isLoopbackAddress() ? new InetSocketAddress(literal, port) : everywhere;
    } catch (IllegalArgumentException _) {
      return everywhere;
    }
  }

  /** As {@link ServerAddress#reach}. */
  Wire reach(Patience patience) throws IOException {
    requirePort();
    return new ServerAddress(host, port).reach(patience, this::dial);
  }

  Wire dial(List<InetSocketAddress> addresses, long nanos) throws IOException {
    return network.dial(secret, addresses, new Greeting(job, 0, 0), 0, Duration.ofNanos(nanos));
  }

  URI withPort(int actual) {
    return URI.create("tcp://" + host + ":" + actual);
  }

  @Override
  public String toString() {
    return withPort(port).toString();
  }
}
