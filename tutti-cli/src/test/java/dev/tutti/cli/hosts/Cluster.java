package dev.tutti.cli.hosts;

import dev.tutti.Prerequisites;
import dev.tutti.cli.NetworkNamespace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Hosts on one switch, each a network namespace with a {@code /dev/shm} of its own. As on real
 * ones, all have the same docker0 address, and their names map to 127.0.1.1.
 */
final class Cluster implements AutoCloseable {
  private final List<NetworkNamespace> namespaces = new ArrayList<>();

  Cluster(int hosts) throws IOException {
    Prerequisites.programs("unshare", "mount");
    try {
      namespaces.add(new NetworkNamespace());
      for (int nic = 0; nic < 2; nic++) {
        namespaces.getFirst().ip("link add switch" + nic + " up type bridge");
      }
      for (int host = 0; host < hosts; host++) {
        addHost(host);
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private void addHost(int host) throws IOException {
    NetworkNamespace own = new NetworkNamespace();
    namespaces.add(own);
    own.ip("link add docker0 up type veth peer name container");
    own.ip("link set container up");
    own.ip("address add 172.17.0.1/16 dev docker0");
    for (int nic = 0; nic < 2; nic++) {
      String port = "port" + host + "-" + nic;
      own.ip(
          "link add eth%d up type veth peer name %s netns %s"
              .formatted(nic, port, namespaces.getFirst().name()));
      own.ip("address add 10.%d.0.%d/24 dev eth%1$d".formatted(nic, host + 1));
      own.ip("address add fd00:%d::%d/64 dev eth%1$d nodad".formatted(nic, host + 1));
      namespaces.getFirst().ip("link set " + port + " up master switch" + nic);
    }
  }

  NetworkNamespace host(int host) {
    return namespaces.get(host + 1);
  }

  /** Returns a command that runs a script, which holds no single quote, on a host. */
  String on(int host, String script) {
    return host(host).enter()
        + "unshare --mount --uts bash -c 'mount -t tmpfs -o size=64m tmpfs /dev/shm && hostname node%d && echo 127.0.1.1 node%1$d > /dev/shm/hosts && mount --bind /dev/shm/hosts /etc/hosts && %s'"
            .formatted(host, script);
  }

  @Override
  public void close() throws IOException {
    for (NetworkNamespace namespace : namespaces) {
      namespace.close();
    }
  }
}
