package dev.tutti.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Security;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LateNameTest {
  private static final Map<String, String> SETTINGS = Map.of("TUTTI_SECRET", "ours");

  @Test
  void reachesAHostWhoseNameTheJvmRemembersAsUnknown(@TempDir Path directory) throws Exception {
    try (Store host = Store.host(URI.create("tcp://127.0.0.1:0"), SETTINGS)) {
      Process client =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-Djdk.net.hosts.file=" + Files.createFile(directory.resolve("hosts")),
                  "-cp",
                  System.getProperty("java.class.path"),
                  Client.class.getName(),
                  "tcp://late:" + host.uri().orElseThrow().getPort())
              .redirectErrorStream(true)
              .start();
      String output = new String(client.getInputStream().readAllBytes(), UTF_8);
      assertThat(client.waitFor()).as(output).isZero();
      assertThat(host.add("visits", 0)).isOne();
    }
  }

  static final class Client {
    private Client() {}

    public static void main(String[] arguments) throws IOException {
      Security.setProperty("networkaddress.cache.negative.ttl", "-1"); // For ever.
      try {
        throw new IllegalStateException("known too soon: " + InetAddress.getAllByName("late")[0]);
      } catch (UnknownHostException _) {
        // Unlike DNS, this resolver has to be told each spelling.
        Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
        Files.writeString(hosts, "127.0.0.1 late Late lAte LAte laTe LaTe lATe LATe\n");
      }
      try (Store store =
          Store.connect(URI.create(arguments[0]), Duration.ofSeconds(30), SETTINGS)) {
        store.add("visits", 1);
      }
    }
  }
}
