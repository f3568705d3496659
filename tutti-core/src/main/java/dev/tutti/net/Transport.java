package dev.tutti.net;

import dev.tutti.config.Variables;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A name in {@code TUTTI_TRANSPORTS}. */
public enum Transport {
  SHM,
  TCP,
  OFI,
  UCX;

  /** Returns those that the variables allow, best first. */
  public static List<Transport> allowedBy(Variables variables, Network network) {
    List<Transport> allowed = variables.parse("TUTTI_TRANSPORTS", "shm,tcp", Transport::parseAll);
    for (Transport transport : allowed) {
      if (transport.isFabric() && network.encrypts()) {
        throw new IllegalArgumentException(
            "TUTTI_TRANSPORTS allows %s, which cannot encrypt, but TLS is on. Use shm,tcp or set TUTTI_TLS=off."
                .formatted(transport));
      }
    }
    return allowed;
  }

  private static List<Transport> parseAll(String text) {
    List<String> names =
        Stream.of(text.toUpperCase(Locale.ROOT).split("[,;\\s]+", -1))
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    if (names.isEmpty() || !Stream.of(values()).map(Transport::name).toList().containsAll(names)) {
      throw new IllegalArgumentException("it must name one or more of shm, tcp, ofi and ucx");
    }
    return names.stream().map(Transport::valueOf).toList();
  }

  public boolean isFabric() {
    return this == OFI || this == UCX;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
