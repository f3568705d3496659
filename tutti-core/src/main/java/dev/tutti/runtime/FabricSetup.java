package dev.tutti.runtime;

import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.net.Transport;
import dev.tutti.transport.Fabric;
import dev.tutti.transport.FramePool;
import dev.tutti.transport.fabric.Card;
import dev.tutti.transport.fabric.FabricNode;
import dev.tutti.transport.remote.Identity;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the fabric that the settings name, if any, and learns the other ranks' addresses on it. */
final class FabricSetup {
  private final Settings settings;
  private final Identity identity;
  private List<FabricEndpoint> endpoints = List.of();
  private List<Card> cards = List.of();

  FabricSetup(Settings settings, Identity identity) {
    this.settings = settings;
    this.identity = identity;
  }

  void open(Rendezvous rendezvous) throws IOException {
    Transport transport = settings.betweenHosts();
    if (!transport.isFabric()) {
      return;
    }
    Outcomes.Attempt opening =
        () -> {
          endpoints =
              FabricLibrary.named(transport.toString())
                  .open(FabricLibrary.Use.MESSAGES, settings.variables(), identity.loopbackOnly());
          return Card.of(endpoints).text();
        };
    String complaint = "Rank %d cannot use " + transport + ", which TUTTI_TRANSPORTS names: %s";
    cards = Outcomes.share(rendezvous, complaint, opening).stream().map(Card::parse).toList();
  }

  /** Returns how many TCP streams a link needs. Beside a fabric they carry only control. */
  int streams() {
    return endpoints.isEmpty() ? settings.streams() : 1;
  }

  /** Returns the fabric, which takes over the endpoints. */
  @Nullable Fabric over(FramePool pool) {
    if (endpoints.isEmpty()) {
      return null;
    }
    long token = identity.secret().tokenFor(identity.job());
    return new FabricNode(endpoints, cards, identity.rank(), token, pool);
  }

  void abandon() {
    endpoints.forEach(FabricEndpoint::close);
  }
}
