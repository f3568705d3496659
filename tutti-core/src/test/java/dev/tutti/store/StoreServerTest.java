package dev.tutti.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.config.Variables;
import dev.tutti.net.Wire;
import dev.tutti.net.Wires;
import dev.tutti.store.Request.Verb;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreServerTest {
  private static final long LONG_NANOS = 30_000_000_000L;

  private StoreServer server;
  private Endpoint endpoint;

  @BeforeEach
  void host() throws IOException {
    server = new StoreServer(endpoint("tcp://127.0.0.1:0"));
    endpoint = endpoint(server.uri().toString());
  }

  @AfterEach
  void close() throws IOException {
    server.close(0);
  }

  @Test
  void servesThousandsOfWaitingClients() throws IOException {
    List<Wire> wires = new ArrayList<>();
    try {
      while (wires.size() < 2000) {
        wires.add(dial());
        Wires.send(wires.getLast(), frame(new Request(Verb.GET, "go").encode()));
      }
      server.execute(new Request(Verb.SET, "go", new byte[] {7}), 0);
      for (Wire wire : wires) {
        assertThat(Wires.receive(wire, ByteBuffer.allocate(5))).isEqualTo(frame(new byte[] {7}));
      }
    } finally {
      wires.forEach(Wire::drop);
    }
  }

  @Test
  void aMutatedRequestIsRefusedOrMeansWhatItSays() {
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] bytes = mutate(anyRequest(random), random);
      try {
        assertThat(Request.decode(bytes).encode()).isEqualTo(bytes);
      } catch (ProtocolException _) {
        refused++;
      }
    }
    assertThat(refused).isBetween(2000, 18_000);
  }

  @Test
  void outlivesClientsThatSendMutatedFrames() throws IOException {
    Random random = new Random(2);
    try (StoreClient bystander = new StoreClient(endpoint, new Patience(LONG_NANOS))) {
      for (int i = 1; i <= 300; i++) {
        try (Wire wire = dial()) {
          ByteBuffer stream = ByteBuffer.allocate(200);
          stream.put(mutate(frame(anyRequest(random)).array(), random));
          Wires.send(wire, stream.put(frame(anyRequest(random))).flip());
        }
        Request count = new Request(Verb.ADD, "count of clients", Table.text(1));
        assertThat(bystander.execute(count, LONG_NANOS)).isEqualTo(Table.text(i));
      }
    }
  }

  @Test
  void hangsUpOnALengthPastTheLimit() throws IOException {
    for (int length : new int[] {-2, Request.MAX_ENCODED_BYTES + 1, Integer.MAX_VALUE}) {
      try (Wire wire = dial()) {
        Wires.send(wire, ByteBuffer.allocate(4).putInt(0, length));
        assertThatThrownBy(() -> Wires.receive(wire, ByteBuffer.allocate(1)))
            .isInstanceOf(EOFException.class);
      }
    }
    assertThatThrownBy(() -> new Request(Verb.SET, "", new byte[Request.MAX_VALUE_BYTES + 1]))
        .hasMessageContaining("at most 67108864 bytes");
  }

  @Test
  void aClientStaysFailedOnceItsHostHasGone() throws IOException {
    try (StoreClient client = new StoreClient(endpoint, new Patience(LONG_NANOS))) {
      server.close(0);
      server = new StoreServer(endpoint);
      for (int i = 0; i < 2; i++) {
        assertThatThrownBy(() -> client.execute(new Request(Verb.PEEK, "a"), LONG_NANOS))
            .hasMessageContaining("lost the store at " + server.uri());
      }
    }
  }

  @Test
  void listensOnLoopbackOnlyWhenToldSo() throws IOException {
    for (String host : List.of("localhost", "127.0.1.1", "[::1]")) {
      assertThat(endpoint("tcp://" + host + ":1").bindAddress().getAddress().isLoopbackAddress())
          .isTrue();
    }
    for (String host : List.of("node_1", "192.0.2.9", "[2001:db8::1]")) {
      assertThat(endpoint("tcp://" + host + ":1").bindAddress())
          .isEqualTo(new InetSocketAddress(1));
    }
  }

  @Test
  void spellsANameAnewForEachLookUp() {
    assertThat(IntStream.range(0, 64).mapToObj(i -> ServerAddress.spelling("job-0.Svc", i)))
        .startsWith("job-0.Svc")
        .doesNotHaveDuplicates()
        .allMatch("job-0.svc"::equalsIgnoreCase);
    assertThat(ServerAddress.spelling("[fe80::1%eth0]", 63)).isEqualTo("[fe80::1%eth0]");
  }

  @Test
  void aDamagedFileStoreNamesTheFile(@TempDir Path directory) throws IOException {
    Files.writeString(directory.resolve("entry.0"), "junk");
    try (Backend store = new FileBackend(directory)) {
      assertThatThrownBy(() -> store.execute(new Request(Verb.PEEK, "a"), 0))
          .hasMessageContaining("entry.0 is not an entry");
    }
  }

  private static byte[] anyRequest(Random random) {
    Verb verb = Verb.values()[random.nextInt(Verb.values().length)];
    return new Request(verb, "ü" + random.nextInt(3), Table.text(random.nextLong())).encode();
  }

  private static byte[] mutate(byte[] bytes, Random random) {
    bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
    return random.nextInt(4) > 0 ? bytes : Arrays.copyOf(bytes, random.nextInt(bytes.length + 9));
  }

  private static ByteBuffer frame(byte[] bytes) {
    return ByteBuffer.allocate(4 + bytes.length).putInt(bytes.length).put(bytes).flip();
  }

  private Wire dial() throws IOException {
    var address = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), server.uri().getPort());
    return endpoint.dial(List.of(address), LONG_NANOS);
  }

  private static Endpoint endpoint(String place) throws IOException {
    return new Endpoint(URI.create(place), "test", new Variables(Map.of("TUTTI_SECRET", "ours")));
  }
}
