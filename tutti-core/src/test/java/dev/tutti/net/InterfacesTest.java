package dev.tutti.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tutti.config.Variables;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InterfacesTest {
  private static final List<Interfaces.Entry> HOST =
      List.of(
          entry("lo", "127.0.0.1"),
          entry("docker0", "172.17.0.1"),
          entry("ib0", "10.1.0.7"),
          entry("eth0", "fe80::1"),
          entry("eth0", "fd00::7"),
          entry("eth0", "10.0.0.7"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''             |           | 10.0.0.7 10.1.0.7 fd00::7 172.17.0.1
          ''             | 127.0.0.1 | 10.0.0.7 10.1.0.7 fd00::7 172.17.0.1
          ''             | 10.1.0.7  | 10.1.0.7 10.0.0.7 fd00::7 172.17.0.1
          ''             | fd00::7   | fd00::7 10.0.0.7 10.1.0.7 172.17.0.1
          ib*, eth0      | 10.0.0.7  | 10.1.0.7 10.0.0.7 fd00::7
          10.1.0.0/16,lo |           | 10.1.0.7 127.0.0.1
          10.0.0.0/15    |           | 10.0.0.7 10.1.0.7
          eth9,fd00::/8  |           | fd00::7
          """)
  void putsTheBestFirst(String wishes, String hint, String expected) throws IOException {
    Optional<InetAddress> local = Optional.ofNullable(hint).map(InetAddress::ofLiteral);
    assertThat(new Interfaces(wishes).choose(HOST, local)).isEqualTo(addresses(expected));
  }

  @Test
  void offersLoopbackWhenThereIsNothingElse() throws IOException {
    assertThat(new Interfaces("").choose(HOST.subList(0, 1), Optional.empty()))
        .isEqualTo(addresses("127.0.0.1"));
  }

  @Test
  void listsTheInterfacesWhenNoneMatches() {
    assertThatThrownBy(() -> new Interfaces("eth").choose(HOST, Optional.empty()))
        .hasMessageContainingAll("TUTTI_INTERFACE", "ib0 10.1.0.7");
  }

  @Test
  void advertisesWhatTheUserSays() throws IOException {
    Network network = Network.of(new Variables(Map.of("TUTTI_ADDRESS", "[fd00::9], 192.0.2.9")));
    assertThat(network.addresses(Optional.empty())).isEqualTo(addresses("fd00::9 192.0.2.9"));
  }

  private static List<InetAddress> addresses(String literals) {
    return Stream.of(literals.split(" ", -1)).map(InetAddress::ofLiteral).toList();
  }

  private static Interfaces.Entry entry(String name, String literal) {
    return new Interfaces.Entry(name, InetAddress.ofLiteral(literal));
  }
}
