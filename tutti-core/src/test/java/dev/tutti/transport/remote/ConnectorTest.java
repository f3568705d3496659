package dev.tutti.transport.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.config.Variables;
import dev.tutti.net.Network;
import dev.tutti.net.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectorTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Secret secret = Secret.random();
  private final List<RemoteNode> nodes = new ArrayList<>();

  private RemoteNode start(int rank, int streams) throws IOException {
    Network network = Network.of(new Variables(Map.of()));
    Identity identity = new Identity(network, secret, 7, rank, true, false, PATIENCE);
    nodes.add(new RemoteNode(identity, 2, streams, _ -> null));
    return nodes.getLast();
  }

  private static IntFunction<List<InetSocketAddress>> at(int port) {
    return _ -> List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  }

  @AfterEach
  void closeNodes() {
    nodes.forEach(node -> node.close(0));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void ranksThatBothDialConnectThoughOnlyOneCanGetThrough(int blocked) throws IOException {
    List<RemoteNode> ranks = List.of(start(0, 2), start(1, 2));
    try (ServerSocket blackHole = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
      ranks.get(blocked).locate(at(blackHole.getLocalPort()));
      ranks.get(1 - blocked).locate(at(ranks.get(blocked).port()));
      ranks.get(blocked).link(1 - blocked).connect();

      ranks.get(1 - blocked).reach(blocked, PATIENCE);

      assertThat(ranks.get(blocked).link(1 - blocked).isConnected()).isTrue();
    }
  }

  @Test
  void aRankThatIsLeavingDoesNotLookAsIfItCrashed() throws IOException {
    RemoteNode caller = start(0, 1);
    RemoteNode leaver = start(1, 1);
    caller.locate(at(leaver.port()));
    leaver.connector.refuseNewPeers();

    assertThatThrownBy(() -> caller.reach(1, PATIENCE)).hasMessageContaining("hung up");
    assertThat(caller.link(1).ending().kind()).isEqualTo(RemoteGroup.Loss.Kind.SILENCE);
  }
}
