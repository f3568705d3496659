package dev.tutti.ofi;

import dev.tutti.config.Variables;
import dev.tutti.fabric.FabricEndpoint;
import dev.tutti.fabric.FabricLibrary;
import dev.tutti.ffi.Signals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The transport {@code ofi}. */
public final class OfiLibrary implements FabricLibrary {
  private static final int MAX_RAILS = 16;

  public OfiLibrary() {}

  @Override
  public String name() {
    return "ofi";
  }

  @Override
  public String version() throws IOException {
    return new Libfabric(new Variables(System.getenv())).toString();
  }

  @Override
  public List<FabricEndpoint> open(Use use, Variables variables, boolean loopbackOnly)
      throws IOException {
    int rails = variables.parse("TUTTI_OFI_RAILS", "1", text -> Variables.count(text, MAX_RAILS));
    Libfabric libfabric = new Libfabric(variables);
    // The shm provider, which efa uses too, installs handlers with its first endpoint.
    return Signals.keptThrough(
        () -> {
          List<FabricEndpoint> endpoints = new ArrayList<>();
          try (Offers offers = new Offers(libfabric, use, variables, loopbackOnly)) {
            List<Offer> chosen = offers.choose();
            while (endpoints.size() < rails) {
              endpoints.add(
                  new OfiEndpoint(libfabric, chosen.get(endpoints.size() % chosen.size())));
            }
            return endpoints;
          } catch (IOException | RuntimeException e) {
            endpoints.forEach(FabricEndpoint::close);
            throw e;
          }
        });
  }
}
