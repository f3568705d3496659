package dev.tutti.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.TuttiTimeoutException;
import dev.tutti.config.Variables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Something other than torchrun is at MASTER_PORT. The real one is in tutti-cli's tests. */
class TorchRendezvousTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  @AutoClose private final ServerSocket server;

  TorchRendezvousTest() throws IOException {
    server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  @Test
  void givesUpOnASilentServer() throws IOException {
    try (Rendezvous rendezvous = open(Duration.ofMillis(500))) {
      assertThat(rendezvous.localAddress()).contains(server.getInetAddress());
      assertThatThrownBy(() -> rendezvous.allGather(new byte[1]))
          .isInstanceOf(TuttiTimeoutException.class)
          .hasMessageContaining("Check MASTER_ADDR and MASTER_PORT");
    }
  }

  @Test
  void answersAnInterrupt() throws IOException {
    try (Rendezvous rendezvous = open(LONG)) {
      Thread.currentThread().interrupt();
      assertThatIOException().isThrownBy(() -> rendezvous.allGather(new byte[1]));
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void refusesAHugeLength() throws IOException {
    try (Rendezvous rendezvous = open(LONG);
        Socket client = server.accept()) {
      client.getOutputStream().write(new byte[] {0, 0, 0, 0, 0, 1, 0, 0, 0});
      assertThatIOException()
          .isThrownBy(() -> rendezvous.allGather(new byte[1]))
          .withMessageContaining("is no TCPStore");
    }
  }

  private Rendezvous open(Duration timeout) throws IOException {
    LauncherAddress address =
        new LauncherAddress(server.getInetAddress().getHostAddress(), server.getLocalPort());
    return TorchRendezvous.open(address, 0, 2, new Variables(Map.of()), timeout);
  }
}
