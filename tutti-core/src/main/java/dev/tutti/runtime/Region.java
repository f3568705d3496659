package dev.tutti.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tutti.PeerFailedException;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.os.MemoryFile;
import dev.tutti.os.SharedFile;
import dev.tutti.os.TemporaryFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The memory that a group's ranks on one host share. The first makes it, and all map it. */
final class Region {
  private static final int PAGE_BYTES = 4096;

  private Region() {}

  /** Returns the region. It has no name by then, so it cannot outlive the ranks. */
  static MemorySegment share(Rendezvous ranks, long bytes, boolean anonymous, Arena arena)
      throws IOException {
    if (ranks.size() == 1) {
      return arena.allocate(bytes, PAGE_BYTES);
    }
    SharedFile file = null;
    String offer = "";
    if (ranks.rank() == 0) {
      try {
        file = anonymous ? MemoryFile.create(bytes) : TemporaryFile.create(bytes);
        offer = "+" + file.name();
      } catch (IOException e) {
        offer = "-" + e;
      }
    }
    try (SharedFile _ = file) {
      String name = agree(ranks, offer, "make").getFirst();
      MemorySegment region = MemorySegment.NULL;
      String outcome = "";
      try {
        region = SharedFile.map(name.substring(1), 0, bytes, arena);
      } catch (IOException e) {
        outcome = "-" + e;
      }
      agree(ranks, outcome, "map");
      return region;
    }
  }

  /** Swaps outcomes. One that starts with a minus is an error, which every rank then throws. */
  private static List<String> agree(Rendezvous ranks, String outcome, String verb)
      throws IOException {
    List<String> outcomes = new ArrayList<>();
    for (byte[] bytes : ranks.allGather(outcome.getBytes(UTF_8))) {
      String each = new String(bytes, UTF_8);
      if (each.startsWith("-")) {
        throw new PeerFailedException(
            "Rank %d cannot %s the group's shared memory (%s). The ranks must run as one user on one host, with room in /dev/shm and below the limit of open files."
                .formatted(outcomes.size(), verb, each.substring(1)),
            outcomes.size());
      }
      outcomes.add(each);
    }
    return outcomes;
  }
}
