package dev.tutti.runtime;

import static java.util.Objects.requireNonNull;

import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.os.SharedFile;
import dev.tutti.os.TemporaryFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The forming of one group, in two rounds. First each host's first member offers a region of
 * memory. Then all say that they are ready, after which the regions need no names and cannot
 * outlive them.
 */
final class Formation {
  private static final int PAGE_BYTES = 4096;
  private static final String COMPLAINT =
      "Rank %d cannot set up the group's shared memory: %s. Check the room in /dev/shm and the limit of open files.";

  private final Job job;
  private final Placement placement;
  private final int[] parentRanks;
  private final long regionBytes;

  @SuppressWarnings("MustBeClosedChecker") // The group keeps it, or else end() closes it.
  private final Arena arena = Arena.ofShared();

  private @Nullable SharedFile offered;
  private String regionName = "";
  private @Nullable Group group;

  Formation(Job job, int rank, int[] jobRanks, int[] parentRanks) {
    this.job = job;
    this.parentRanks = parentRanks;
    placement = new Placement(job, rank, jobRanks);
    regionBytes = Group.regionBytes(placement.neighbours().size());
  }

  /** Runs both rounds over a rendezvous of the members. */
  Group form(Rendezvous members) throws IOException {
    Group formed = null;
    try {
      List<String> offers = Outcomes.share(members, COMPLAINT, this::offer);
      Outcomes.share(
          members,
          COMPLAINT,
          () -> {
            build(offers);
            return "";
          });
      formed = requireNonNull(group);
      return formed;
    } finally {
      end(formed);
    }
  }

  /**
   * Returns the group's number if this is its first member, and the name of this host's region if
   * it made one.
   */
  String offer() throws IOException {
    if (placement.seat(placement.rank) == 0 && placement.neighbours().size() > 1) {
      offered = job.locality().share(placement.inJob(placement.rank), regionBytes);
    }
    long id = placement.rank == 0 ? ThreadLocalRandom.current().nextLong() : 0;
    return id + " " + (offered == null ? "" : offered.name());
  }

  Group build(List<String> offers) throws IOException {
    long id = Long.parseLong(offers.getFirst().split(" ", 2)[0]);
    regionName = offers.get(placement.neighbours().getFirst()).split(" ", 2)[1];
    MemorySegment region =
        regionName.isEmpty()
            ? arena.allocate(regionBytes, PAGE_BYTES)
            : SharedFile.map(regionName, 0, regionBytes, arena);
    group = new Group(job, placement, parentRanks, id, region, arena);
    return group;
  }

  /** Opens its group if that is the chosen one, and otherwise undoes everything. */
  @SuppressWarnings("ReferenceEquality") // It asks whether the group is its own.
  void end(@Nullable Group chosen) {
    try (SharedFile _ = offered) {
      TemporaryFile.withdraw(regionName);
      if (chosen != null && chosen == group) {
        job.opened(chosen);
        return;
      }
      if (group != null) {
        group.discard();
      }
      arena.close();
    }
  }
}
