package dev.tutti.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.Store;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StorePortsTest {
  private static final URI ANY_PORT = URI.create("tcp://localhost:0");

  private static Store hostWithin(String ports) {
    return Store.host(ANY_PORT, Map.of("TUTTI_SECRET", "s".repeat(32), "TUTTI_PORTS", ports));
  }

  @Test
  void aStoreOnAnyPortKeepsToThoseAllowed() {
    // Below the ports that the system hands out.
    try (Store store = hostWithin("21000-21099")) {
      int port = store.uri().orElseThrow().getPort();
      assertThat(port).isBetween(21_000, 21_099);
      assertThatThrownBy(() -> hostWithin(Integer.toString(port)).close())
          .hasMessageContaining("TUTTI_PORTS");
    }
  }
}
