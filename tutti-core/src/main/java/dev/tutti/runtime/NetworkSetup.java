package dev.tutti.runtime;

import static java.util.Objects.requireNonNull;

import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.net.Secret;
import dev.tutti.os.Linux;
import dev.tutti.transport.remote.Identity;
import dev.tutti.transport.remote.RemoteNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Starts a rank's {@link RemoteNode}, and tells it where the others listen. */
final class NetworkSetup {
  private NetworkSetup() {}

  /**
   * Returns a node that has proven one path, so that a wrong address or secret is an error at once.
   *
   * @param contact the rank to connect to
   */
  static RemoteNode start(
      Settings settings, List<Member> members, Rendezvous rendezvous, int contact)
      throws IOException {
    boolean loopbackOnly =
        members.stream().map(member -> member.place().network()).distinct().count() == 1;
    Identity identity = identify(settings, rendezvous, loopbackOnly);
    AtomicReference<@Nullable RemoteNode> started = new AtomicReference<>();
    FabricSetup fabric = new FabricSetup(settings, identity);
    try {
      fabric.open(rendezvous);
      List<String> places =
          Outcomes.share(
              rendezvous,
              "Rank %d cannot listen for its peers: %s",
              () -> {
                started.set(
                    new RemoteNode(identity, members.size(), fabric.streams(), fabric::over));
                return advertise(requireNonNull(started.get()), identity, rendezvous);
              });
      RemoteNode node = requireNonNull(started.get());
      node.locate(peer -> addresses(places.get(peer)));
      Outcomes.share(
          rendezvous,
          "Rank %d cannot connect to %s",
          () -> reach(node, contact, members, settings));
      return node;
    } catch (IOException | RuntimeException | Error e) {
      Optional.ofNullable(started.get()).ifPresentOrElse(node -> node.close(0), fabric::abandon);
      throw e;
    }
  }

  /** Rank 0 picks the job's number, and its secret too if the rendezvous keeps one. */
  private static Identity identify(Settings settings, Rendezvous rendezvous, boolean loopbackOnly)
      throws IOException {
    AtomicReference<@Nullable Secret> own = new AtomicReference<>();
    String[] first =
        Outcomes.share(
                rendezvous,
                "Rank %d has no secret for the job: %s",
                () -> {
                  own.set(rendezvous.isPrivate() ? null : Secret.find(settings.variables()));
                  if (rendezvous.rank() > 0) {
                    return "";
                  }
                  byte[] picked = rendezvous.isPrivate() ? Secret.random().bytes() : new byte[0];
                  return ThreadLocalRandom.current().nextLong()
                      + " "
                      + HexFormat.of().formatHex(picked);
                })
            .getFirst()
            .split(" ", -1);
    Secret secret =
        Objects.requireNonNullElseGet(
            own.get(), () -> Secret.of(HexFormat.of().parseHex(first[1])));
    return new Identity(
        settings.network(),
        secret,
        Long.parseLong(first[0]),
        rendezvous.rank(),
        loopbackOnly,
        settings.nativeCalls() && Linux.available(),
        settings.timeout());
  }

  private static String advertise(RemoteNode node, Identity identity, Rendezvous rendezvous)
      throws IOException {
    List<InetAddress> addresses =
        identity.loopbackOnly()
            ? List.of(InetAddress.getLoopbackAddress())
            : identity.network().addresses(rendezvous.localAddress());
    StringJoiner text = new StringJoiner(" ").add(Integer.toString(node.port()));
    // A scope names an interface of this host, and means nothing on another.
    addresses.forEach(address -> text.add(address.getHostAddress().replaceFirst("%.*", "")));
    return text.toString();
  }

  private static List<InetSocketAddress> addresses(String advertised) {
    List<String> words = List.of(advertised.split(" ", -1));
    int port = Integer.parseInt(words.getFirst());
    return words.stream()
        .skip(1)
        .map(word -> new InetSocketAddress(InetAddress.ofLiteral(word), port))
        .toList();
  }

  private static String reach(RemoteNode node, int peer, List<Member> members, Settings settings)
      throws IOException {
    try {
      node.reach(peer, settings.timeout());
      return "";
    } catch (IOException e) {
      throw new IOException(
          "rank %d on %s: %s. TUTTI_INTERFACE, TUTTI_ADDRESS and TUTTI_PORTS choose the path."
              .formatted(peer, members.get(peer).host(), e.getMessage()),
          e);
    }
  }
}
