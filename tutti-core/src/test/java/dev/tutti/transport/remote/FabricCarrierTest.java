package dev.tutti.transport.remote;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tutti.config.Variables;
import dev.tutti.net.Network;
import dev.tutti.net.Secret;
import dev.tutti.transport.Bypass;
import dev.tutti.transport.Doorbell;
import dev.tutti.transport.Fabric;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Control frames on a link whose fabric carries nothing. */
@Timeout(60)
class FabricCarrierTest implements RemoteGroup.Listener {
  private final Secret secret = Secret.random();
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  private final Semaphore goOn = new Semaphore(0);
  private final Doorbell doorbell =
      new Doorbell(Arena.ofAuto().allocate(Doorbell.BYTES, Long.BYTES), false);

  @Test
  void aFarewellIsHeardBeforeTheLossThatIsReadWithIt() throws Exception {
    RemoteNode staying = node(0);
    try (RemoteGroup _ = staying.open(1, _ -> 256, doorbell, this)) {
      RemoteNode leaving = node(1);
      leaving.locate(
          _ -> List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), staying.port())));
      try (RemoteGroup group = leaving.open(1, _ -> 256, doorbell, this)) {
        group.signal(0, new byte[0]);
        assertThat(heard.take()).isEqualTo("signal");
        group.sayFarewell(0, new byte[0]);
      } finally {
        leaving.close(0);
        goOn.release();
      }
      assertThat(List.of(heard.take(), heard.take())).containsExactly("farewell", "loss");
    } finally {
      staying.close(0);
    }
  }

  /** Holds up the sentinel, so that it reads the rest in one go. */
  @Override
  public void onSignal(int peer, byte[] payload) {
    heard.add("signal");
    goOn.acquireUninterruptibly();
  }

  @Override
  public void onFarewell(int peer, byte[] payload) {
    heard.add("farewell");
  }

  @Override
  public void onLoss(int peer) {
    heard.add("loss");
  }

  private RemoteNode node(int rank) throws IOException {
    Network network = Network.of(new Variables(Map.of()));
    Identity identity = new Identity(network, secret, 7, rank, true, false, Duration.ofSeconds(30));
    return new RemoteNode(identity, 2, 1, _ -> idle(Fabric.class));
  }

  /** Returns a fabric or a bypass that has nothing to send or report. */
  private static <T> T idle(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, _) ->
                switch (method.getName()) {
                  case "to" -> idle(Bypass.class);
                  case "isFlushed" -> true;
                  default -> MethodHandles.zero(method.getReturnType()).invoke();
                }));
  }
}
