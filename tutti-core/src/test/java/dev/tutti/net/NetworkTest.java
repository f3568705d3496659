package dev.tutti.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.config.Variables;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkTest {
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
  private static final long JOB = 77;
  private static final int RANK = 3;
  private static final Greeting OWN = new Greeting(JOB, 5, 9);

  private record Arrival(Greeting greeting, Wire wire) {}

  private final Secret secret = Secret.random();
  private final Network plain = network("TUTTI_TLS", "off");
  private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
  private final List<Closeable> open = new ArrayList<>();

  @AfterEach
  void closeAll() throws IOException {
    for (Closeable each : open) {
      each.close();
    }
    arrivals.forEach(arrival -> arrival.wire().drop());
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "on"})
  void carriesBytesInPiecesOfAnySize(String tls) throws Exception {
    Network network = network("TUTTI_TLS", tls);
    Wire dialed = dial(network, listen(network, secret, JOB, RANK));
    Arrival arrival = arrivals.take();
    assertThat(arrival.greeting()).isEqualTo(OWN);
    for (Wire wire : List.of(dialed, keep(arrival.wire()))) {
      assertThat(wire.socket().isBlocking()).isFalse();
      assertThat(wire.socket().isRegistered()).isFalse();
      assertThat(wire.socket().getOption(StandardSocketOptions.TCP_NODELAY)).isTrue();
      assertThat(wire.read(ByteBuffer.allocate(1))).isZero();
      wire.socket().setOption(StandardSocketOptions.SO_SNDBUF, 65536);
    }
    Random random = new Random(1);
    byte[] bytes = new byte[3_000_000];
    random.nextBytes(bytes);
    var sender =
        new FutureTask<>(
            () -> {
              Wires.send(dialed, ByteBuffer.wrap(bytes, 0, 5));
              Wires.send(dialed, ByteBuffer.wrap(bytes, 5, bytes.length - 5).asReadOnlyBuffer());
              dialed.close();
              return true;
            });
    Thread.ofPlatform().start(sender);
    ByteBuffer got = ByteBuffer.allocateDirect(bytes.length);
    for (int at = 0, piece; at < bytes.length; at += piece) {
      piece = Math.min(bytes.length - at, 1 + random.nextInt(1 << random.nextInt(19)));
      Wires.receive(arrival.wire(), got.slice(at, piece));
    }
    assertThat(got.mismatch(ByteBuffer.wrap(bytes))).isEqualTo(-1);
    assertThat(sender.get()).isTrue();
    assertThatThrownBy(() -> Wires.receive(arrival.wire(), got)).isInstanceOf(EOFException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"off", "on"})
  void differentSecretsSayWhatToSet(String tls) throws Exception {
    Network network = network("TUTTI_TLS", tls);
    InetSocketAddress address = listen(network, Secret.random(), JOB, RANK);
    assertThatThrownBy(() -> dial(network, address))
        .isInstanceOf(AuthenticationException.class)
        .hasMessageContaining("TUTTI_SECRET");
    assertThat(arrivals).isEmpty();
  }

  @Test
  void tlsOnOneSideSaysWhatToSet() throws Exception {
    Network encrypted = network("TUTTI_TLS", "on");
    assertThatThrownBy(() -> dial(plain, listen(encrypted, secret, JOB, RANK)))
        .isInstanceOf(AuthenticationException.class)
        .hasMessageContainingAll("there only", "TUTTI_TLS");
    assertThatThrownBy(() -> dial(encrypted, listen(plain, secret, JOB, RANK)))
        .isInstanceOf(AuthenticationException.class)
        .hasMessageContaining("here only");
  }

  @Test
  void aKeyStoreAdmitsOnlyThoseItTrusts(@TempDir Path directory) throws Exception {
    String file = directory.resolve("rank.p12").toString();
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", file));
    command.addAll(List.of("-genkeypair -keyalg EC -dname CN=a -storepass sesame".split(" ", -1)));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    Network certified =
        Network.of(
            new Variables(Map.of("TUTTI_KEYSTORE", file, "TUTTI_KEYSTORE_PASSWORD", "sesame")));
    Network uncertified = network("TUTTI_TLS", "on");
    InetSocketAddress address = listen(certified, secret, JOB, RANK);
    assertThatThrownBy(() -> dial(uncertified, address))
        .isInstanceOf(AuthenticationException.class)
        .hasMessageContaining("TUTTI_KEYSTORE");
    assertThatThrownBy(() -> dial(certified, listen(uncertified, secret, JOB, RANK)))
        .isInstanceOf(AuthenticationException.class);
    assertThat(arrivals).isEmpty();
    assertThat(dial(certified, address)).isInstanceOf(TlsWire.class);
    assertThatThrownBy(() -> network("TUTTI_KEYSTORE", file))
        .hasMessageContaining("TUTTI_KEYSTORE_PASSWORD");
  }

  @Test
  void listsEachCandidatesFate() throws Exception {
    InetSocketAddress otherJob = listen(plain, secret, JOB + 1, RANK);
    InetSocketAddress otherRank = listen(plain, secret, JOB, OWN.rank());
    Socket bound = keep(new Socket());
    bound.bind(new InetSocketAddress(LOOPBACK, 0));
    assertThatThrownBy(() -> dial(plain, otherJob, otherRank, at(bound.getLocalPort())))
        .isInstanceOf(ConnectException.class)
        .hasMessageContainingAll("another job", "it is rank 5", "refused");
    List<InetSocketAddress> slow = List.of(silent());
    assertThatThrownBy(() -> plain.dial(secret, slow, OWN, RANK, Duration.ofMillis(50)))
        .isInstanceOf(SocketTimeoutException.class)
        .hasMessageContaining(Network.describe(slow.getFirst()));
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> dial(plain, slow.getFirst()))
        .isExactlyInstanceOf(InterruptedIOException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void getsPastSilenceAndStrangers() throws Exception {
    dial(
        plain,
        silent(),
        listen(plain, secret, JOB, OWN.rank()),
        listen(plain, Secret.random(), JOB, RANK),
        listen(plain, secret, JOB, RANK));
    assertThat(keep(arrivals.take().wire()).socket().isConnected()).isTrue();
  }

  @Test
  void onlyTheWinnerOfARaceIsAccepted() throws Exception {
    Greeting listener = new Greeting(JOB, RANK, 0);
    // The listener starts once all the candidates are in its backlog, so that they all answer.
    var sockets = Ports.bind(List.of(LOOPBACK), 0);
    InetSocketAddress address = at(sockets.getFirst().socket().getLocalPort());
    var race = new FutureTask<>(() -> dial(plain, address, address, address));
    Thread.ofPlatform().start(race);
    Thread.sleep(200);
    try (Listener _ =
        new Listener(
            sockets,
            Listener.Limits.USUAL,
            wire -> Handshake.listening(wire, secret, null, listener),
            this::arrive)) {
      Wire won = race.get();
      assertThat(keep(arrivals.take().wire()).socket().getRemoteAddress())
          .isEqualTo(won.socket().getLocalAddress());
      Thread.sleep(50);
    }
    assertThat(arrivals).isEmpty();
  }

  @Test
  void strangersAreDroppedAndCannotCrowdOutARank() throws Exception {
    Greeting own = new Greeting(JOB, RANK, 0);
    Listener listener =
        keep(
            new Listener(
                Ports.bind(List.of(LOOPBACK), 0),
                new Listener.Limits(4, 2_000_000_000, 300_000_000),
                wire -> Handshake.listening(wire, secret, null, own),
                this::arrive));
    List<Socket> strangers = new ArrayList<>();
    for (String words :
        List.of("", "", "", "", "TUTT", "GET / HTTP/1.1\r\nHost: a-b-c.test:1234\r\n")) {
      strangers.add(keep(new Socket(LOOPBACK, listener.port())));
      strangers.getLast().getOutputStream().write(words.getBytes(US_ASCII));
    }
    try (Socket reset = new Socket(LOOPBACK, listener.port())) {
      reset.setSoLinger(true, 0);
    }
    dial(plain, at(listener.port()));
    for (Socket stranger : strangers) {
      assertThat(stranger.getInputStream().readAllBytes()).hasSize(Handshake.PREFACE_BYTES);
    }
    keep(arrivals.take().wire());
    assertThat(arrivals).isEmpty();
  }

  @Test
  void keepsToItsPortsAndFreesThem() throws Exception {
    Listener first = plain.listen(secret, JOB, RANK, true, this::arrive);
    Network narrow = network("TUTTI_PORTS", first.port() + "-" + first.port());
    assertThatThrownBy(() -> narrow.listen(secret, JOB, RANK, true, this::arrive))
        .isInstanceOf(BindException.class)
        .hasMessageContaining("TUTTI_PORTS");
    for (Interfaces.Entry entry : Interfaces.ofThisHost()) {
      if (entry.address().isLoopbackAddress()) {
        dial(plain, new InetSocketAddress(entry.address(), first.port()));
      }
    }
    first.close();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals("tutti-listener-" + first.port()));
    assertThat(keep(narrow.listen(secret, JOB, RANK, true, this::arrive)).port())
        .isEqualTo(first.port());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TUTTI_PORTS=9-1",
        "TUTTI_PORTS=70000",
        "TUTTI_PORTS=0-5",
        "TUTTI_TLS=maybe",
        "TUTTI_INTERFACE=10.0.0.0/33",
        "TUTTI_INTERFACE=eth0/8",
        "TUTTI_INTERFACE=a,,b",
        "TUTTI_ADDRESS=a,",
        "TUTTI_KEYSTORE=absent.p12"
      })
  void namesABadSetting(String setting) {
    String[] parts = setting.split("=", 2);
    assertThatThrownBy(() -> network(parts[0], parts[1]))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(parts);
  }

  private static Network network(String name, String value) {
    return Network.of(new Variables(Map.of(name, value)));
  }

  private static InetSocketAddress at(int port) {
    return new InetSocketAddress(LOOPBACK, port);
  }

  private InetSocketAddress silent() throws IOException {
    return at(keep(new ServerSocket(0, 8, LOOPBACK)).getLocalPort());
  }

  private InetSocketAddress listen(Network network, Secret key, long job, int rank)
      throws IOException {
    return at(keep(network.listen(key, job, rank, true, this::arrive)).port());
  }

  private void arrive(Greeting greeting, Wire wire) {
    arrivals.add(new Arrival(greeting, wire));
  }

  private Wire dial(Network network, InetSocketAddress... candidates) throws IOException {
    return keep(network.dial(secret, List.of(candidates), OWN, RANK, LONG));
  }

  private <T extends Closeable> T keep(T closeable) {
    open.add(closeable);
    return closeable;
  }
}
