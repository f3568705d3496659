package dev.tutti.net;

import java.io.IOException;
import java.math.BigInteger;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Chooses among a host's addresses, by the user's list of interfaces or else by their looks. */
final class Interfaces {
  /** How the names of bridges and tunnels begin that usually lead to no other host. */
  private static final List<String> HOST_LOCAL =
      List.of(
          "docker",
          "br-",
          "virbr",
          "veth",
          "cni",
          "podman",
          "lxcbr",
          "lxdbr",
          "vmnet",
          "vboxnet",
          "flannel",
          "cali",
          "cilium",
          "kube-",
          "nodelocaldns");

  /** An address, and the name of the interface that has it. */
  record Entry(String name, InetAddress address) {
    @Override
    public String toString() {
      return name + " " + address.getHostAddress();
    }
  }

  private final String text;
  private final List<Predicate<Entry>> wishes = new ArrayList<>();

  /** Parses names, names that end in a star, and CIDR blocks, with commas between them. */
  Interfaces(String text) {
    this.text = text;
    if (!text.isEmpty()) {
      for (String item : text.split(",", -1)) {
        wishes.add(wish(item.strip()));
      }
    }
  }

  private static Predicate<Entry> wish(String item) {
    if (item.isEmpty()) {
      throw new IllegalArgumentException("it must list interfaces, as in ib*,eth0,10.1.0.0/16");
    } else if (item.contains("/")) {
      return block(item);
    } else if (item.endsWith("*")) {
      return entry -> entry.name().startsWith(item.substring(0, item.length() - 1));
    }
    return entry -> entry.name().equals(item) || entry.address().getHostAddress().equals(item);
  }

  private static Predicate<Entry> block(String cidr) {
    String[] parts = cidr.split("/", 2);
    byte[] base = InetAddress.ofLiteral(parts[0]).getAddress();
    if (!parts[1].matches("\\d{1,3}") || Integer.parseInt(parts[1]) > 8 * base.length) {
      throw new IllegalArgumentException(
          "the prefix length of " + cidr + " must be from 0 to " + 8 * base.length);
    }
    int hostBits = 8 * base.length - Integer.parseInt(parts[1]);
    return entry -> {
      byte[] bytes = entry.address().getAddress();
      return bytes.length == base.length
          && new BigInteger(1, bytes).xor(new BigInteger(1, base)).bitLength() <= hostBits;
    };
  }

  /** Returns the addresses of the interfaces that are up. */
  static List<Entry> ofThisHost() throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (NetworkInterface each : Collections.list(NetworkInterface.getNetworkInterfaces())) {
      if (each.isUp()) {
        for (InetAddress address : Collections.list(each.getInetAddresses())) {
          // A scope means nothing to another host.
          entries.add(new Entry(each.getName(), InetAddress.getByAddress(address.getAddress())));
        }
      }
    }
    return entries;
  }

  List<InetAddress> choose(List<Entry> entries, Optional<InetAddress> hint) throws IOException {
    boolean prefersSix = hint.orElse(null) instanceof Inet6Address;
    List<Entry> ranked =
        entries.stream()
            .sorted(
                Comparator.comparing((Entry each) -> !hint.equals(Optional.of(each.address())))
                    .thenComparing(each -> HOST_LOCAL.stream().anyMatch(each.name()::startsWith))
                    .thenComparing(each -> each.address() instanceof Inet6Address != prefersSix)
                    .thenComparing(Entry::name))
            .toList();
    List<InetAddress> chosen =
        (wishes.isEmpty()
                ? widest(ranked)
                : wishes.stream().flatMap(wish -> widest(ranked.stream().filter(wish).toList())))
            .distinct()
            .toList();
    if (chosen.isEmpty()) {
      throw new IOException(
          wishes.isEmpty()
              ? "No network interface of this host is up."
              : "TUTTI_INTERFACE is '%s', which matches none of the interfaces that are up: %s"
                  .formatted(text, entries));
    }
    return chosen;
  }

  /** Leaves out link-local and loopback addresses, unless there are no others. */
  private static Stream<InetAddress> widest(List<Entry> entries) {
    List<InetAddress> all = entries.stream().map(Entry::address).toList();
    return all.stream().anyMatch(Interfaces::isRoutable)
        ? all.stream().filter(Interfaces::isRoutable)
        : all.stream().sorted(Comparator.comparing(InetAddress::isLinkLocalAddress));
  }

  private static boolean isRoutable(InetAddress address) {
    return !address.isLoopbackAddress() && !address.isLinkLocalAddress();
  }
}
