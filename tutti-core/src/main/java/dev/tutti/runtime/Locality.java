package dev.tutti.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.os.Host;
import dev.tutti.os.MemoryFile;
import dev.tutti.os.Presence;
import dev.tutti.os.Processes;
import dev.tutti.os.SharedFile;
import dev.tutti.os.TemporaryFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which ranks share a host. Those that have the same {@code /dev/shm} are candidates, and count
 * once they have reached each other's memory: through {@code /proc}, or else through a file.
 */
final class Locality {
  private static final int MAPS = 1;
  private static final int PULLS = 2;
  private static final int OPENS = 4;

  /** For each rank, the lowest rank of its host. */
  private final int[] leaders;

  private final int[] abilities;

  /** Present where the host was proven by a file. */
  private @Nullable Presence presence;

  private Locality(int[] leaders, int[] abilities) {
    this.leaders = leaders;
    this.abilities = abilities;
  }

  static Locality prove(List<Member> members, Rendezvous rendezvous) throws IOException {
    Map<String, Integer> firstWith = new HashMap<>();
    int[] leaders = new int[members.size()];
    Arrays.setAll(
        leaders,
        rank -> firstWith.computeIfAbsent(members.get(rank).place().sharedMemory(), _ -> rank));
    int[] abilities = new int[members.size()];
    Arrays.fill(abilities, MAPS | PULLS | OPENS);
    List<byte[]> found =
        rendezvous.allGather(new byte[] {probe(members, leaders, rendezvous.rank())});
    for (int rank = 0; rank < leaders.length; rank++) {
      abilities[leaders[rank]] &= found.get(rank)[0];
    }
    Arrays.setAll(abilities, rank -> abilities[leaders[rank]]);
    Locality locality = new Locality(leaders, abilities);
    if (IntStream.range(0, leaders.length)
        .anyMatch(rank -> leaders[rank] != rank && !locality.canMap(rank))) {
      locality.proveByFile(rendezvous);
    }
    return locality;
  }

  /** Each candidate tries the next. What all can do to their neighbour, any can do to any. */
  private static byte probe(List<Member> members, int[] leaders, int rank) {
    Member own = members.get(rank);
    Member next =
        members.get(
            IntStream.range(rank + 1, leaders.length)
                .filter(each -> leaders[each] == leaders[rank])
                .findFirst()
                .orElse(leaders[rank]));
    if (!own.place().processes().equals(next.place().processes())) {
      return 0;
    }
    int opens = Processes.canOpenFilesOf(next.pid()) ? OPENS : 0;
    if (own.heapName().isEmpty()) {
      return (byte) opens;
    }
    return (byte) (opens | (next.canBeMapped() ? MAPS : 0) | (next.canBePulled() ? PULLS : 0));
  }

  /** A rank that cannot read its leader's token becomes a host of its own. */
  private void proveByFile(Rendezvous rendezvous) throws IOException {
    int rank = rendezvous.rank();
    String token = Host.uniqueToken();
    String name = "";
    try (TemporaryFile file = leaders[rank] == rank && !canMap(rank) ? offer(rank, token) : null) {
      String offer = file == null ? "" : token + file.name();
      String leadersOffer =
          new String(rendezvous.allGather(offer.getBytes(UTF_8)).get(leaderOf(rank)), UTF_8);
      if (!leadersOffer.isEmpty()) {
        name = leadersOffer.substring(Host.TOKEN_CHARS);
        presence = openIfHolding(name, leadersOffer.substring(0, Host.TOKEN_CHARS));
      }
      boolean proven = canMap(rank) || presence != null;
      List<byte[]> verdicts = rendezvous.allGather(new byte[] {(byte) (proven ? 1 : 0)});
      Arrays.setAll(leaders, each -> verdicts.get(each)[0] == 1 ? leaderOf(each) : each);
    } finally {
      TemporaryFile.withdraw(name);
    }
    if (presence != null) {
      presence.sit(rank);
    }
  }

  private @Nullable TemporaryFile offer(int rank, String token) {
    try {
      return TemporaryFile.holding(token, canOpen(rank));
    } catch (IOException nowhereToShare) {
      return null;
    }
  }

  private static @Nullable Presence openIfHolding(String name, String token) {
    try {
      Path path = SharedFile.pathOf(name);
      boolean holds = Files.size(path) == token.length() && Files.readString(path).equals(token);
      return holds ? new Presence(path) : null;
    } catch (IOException elsewhere) {
      return null;
    }
  }

  /** Returns whether a rank of this host has ended, by the evidence that needs no process id. */
  boolean isVacant(int rank) {
    return presence != null && presence.isVacant(rank);
  }

  void close() {
    try (Presence _ = presence) {
      presence = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  int leaderOf(int rank) {
    return leaders[rank];
  }

  /** Returns whether all of a rank's host make native calls, and can map each other's memfds. */
  boolean canMap(int rank) {
    return (abilities[rank] & MAPS) != 0;
  }

  private boolean canOpen(int rank) {
    return (abilities[rank] & OPENS) != 0;
  }

  /** Makes memory that a rank's neighbours can map, in the way that leaves least behind. */
  SharedFile share(int rank, long bytes) throws IOException {
    return canMap(rank) ? MemoryFile.create(bytes) : TemporaryFile.create(bytes, canOpen(rank));
  }

  boolean canPull(int rank) {
    return (abilities[rank] & PULLS) != 0;
  }
}
