package dev.tutti.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.config.Variables;
import dev.tutti.net.Greeting;
import dev.tutti.net.Listener;
import dev.tutti.net.Network;
import dev.tutti.net.Secret;
import dev.tutti.net.Wire;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a TCP store is, and what it takes to be let in. */
public final class Endpoint {
  /** {@link URI#getHost} will not do, as it rejects the underscores of containers' names. */
  private static final Pattern FORM =
      Pattern.compile("(?i:tcp)://(\\[[^\\]]+]|[^:/@\\[\\]?#]+):(\\d{1,5})/?");

  private static final int MAX_PORT = 65535;
  private static final long FIRST_PASS_NANOS = 5_000_000_000L;
  private static final long LAST_PASS_NANOS = 100_000_000;

  /** At one a second, each comes round again only after the JVM has forgotten its answer. */
  private static final int SPELLINGS = 64;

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

  /**
   * Looks the host up and dials it until it answers.
   *
   * @throws SocketTimeoutException if it never does
   */
  Wire reach(Patience patience) throws IOException {
    requirePort();
    long passNanos = FIRST_PASS_NANOS;
    long startNanos = System.nanoTime();
    while (true) {
      long second = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
      // Even the last pass gets the time to find out what is wrong.
      long nanos = Math.clamp(patience.remainingNanos(), LAST_PASS_NANOS, passNanos);
      try {
        return dial(lookUp(spelling(host, (int) (second % SPELLINGS)), nanos), nanos);
      } catch (UnknownHostException | ConnectException | SocketTimeoutException e) {
        if (e instanceof SocketTimeoutException) {
          passNanos *= 2;
        }
        if (patience.remainingNanos() == 0 || !patience.napForServer()) {
          throw new SocketTimeoutException(e.getMessage());
        }
      }
    }
  }

  Wire dial(List<InetSocketAddress> addresses, long nanos) throws IOException {
    return network.dial(secret, addresses, new Greeting(job, 0, 0), 0, Duration.ofNanos(nanos));
  }

  /**
   * Returns a name with the case of some letters changed. The JVM remembers a failed look-up for 10
   * seconds and a stale one for 30, but by exact spelling, whereas DNS ignores case.
   */
  static String spelling(String name, int variant) {
    char[] letters = name.toCharArray();
    int flips = name.startsWith("[") ? 0 : variant;
    for (int i = 0; i < letters.length; i++) {
      if (letters[i] < 0x80 && Character.isLetter(letters[i])) {
        letters[i] = (char) (letters[i] ^ (flips % 2 * ('a' - 'A')));
        flips /= 2;
      }
    }
    return new String(letters);
  }

  /** Uses a thread, because the system's resolver heeds neither deadlines nor interrupts. */
  private List<InetSocketAddress> lookUp(String name, long nanos) throws IOException {
    var lookUp = new FutureTask<>(() -> resolve(name));
    Thread.ofPlatform().daemon().name("tutti-look-up").start(lookUp);
    try {
      return Arrays.stream(lookUp.get(nanos, TimeUnit.NANOSECONDS))
          .map(address -> new InetSocketAddress(address, port))
          .toList();
    } catch (ExecutionException _) {
      throw new UnknownHostException("The name " + host + " is unknown");
    } catch (TimeoutException _) {
      throw new SocketTimeoutException("The look-up of " + host + " got no answer");
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
  }

  private InetAddress[] resolve(String spelling) throws UnknownHostException {
    try {
      return InetAddress.getAllByName(spelling);
    } catch (UnknownHostException _) {
      return InetAddress.getAllByName(host); // The resolver of jdk.net.hosts.file does mind case.
    }
  }

  URI withPort(int actual) {
    return URI.create("tcp://" + host + ":" + actual);
  }

  @Override
  public String toString() {
    return withPort(port).toString();
  }
}
