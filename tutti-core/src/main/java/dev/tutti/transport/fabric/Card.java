package dev.tutti.transport.fabric;

import dev.tutti.fabric.FabricEndpoint;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;

/**
 * What a rank tells the others about its endpoints.
 *
 * @param addresses one for each rail
 */
public record Card(long maxBytes, boolean prefersWrites, List<byte[]> addresses) {
  public static Card of(List<FabricEndpoint> endpoints) {
    return new Card(
        endpoints.stream().mapToLong(FabricEndpoint::maxBytes).min().orElseThrow(),
        endpoints.stream().allMatch(FabricEndpoint::prefersWrites),
        endpoints.stream().map(FabricEndpoint::address).toList());
  }

  public String text() {
    StringJoiner text = new StringJoiner(" ").add(maxBytes + " " + prefersWrites);
    addresses.forEach(address -> text.add(Base64.getEncoder().encodeToString(address)));
    return text.toString();
  }

  public static Card parse(String text) {
    List<String> words = List.of(text.split(" ", -1));
    return new Card(
        Long.parseLong(words.get(0)),
        Boolean.parseBoolean(words.get(1)),
        words.stream().skip(2).map(Base64.getDecoder()::decode).toList());
  }
}
