package dev.tutti.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tutti.Communicator;
import dev.tutti.TuttiException;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.bootstrap.RendezvousSource;
import dev.tutti.config.Variables;
import dev.tutti.memory.SharedHeap;
import dev.tutti.os.Host;
import dev.tutti.os.Linux;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One rank's part in a job: what its groups share. It ends when the last of them is closed. */
public final class Job {
  private static final byte MAPS = 1;
  private static final byte PULLS = 2;

  private final Settings settings;
  private final int rank;
  private final List<Member> members;
  private final SharedHeap heap;
  private final int abilities;
  private final double ranksPerCore;
  private final Set<Group> groups = ConcurrentHashMap.newKeySet();

  private Job(Settings settings, int rank, List<Member> members, SharedHeap heap, int abilities) {
    this.settings = settings;
    this.rank = rank;
    this.members = members;
    this.heap = heap;
    this.abilities = abilities;
    BitSet cores = new BitSet();
    members.forEach(member -> cores.or(member.cores()));
    ranksPerCore = Math.max(1, (double) members.size() / cores.cardinality());
  }

  /** Joins the job that the variables describe. */
  public static Communicator connect(Map<String, String> values, RendezvousSource source) {
    Variables variables = new Variables(values);
    Settings settings = Settings.of(variables);
    try (Rendezvous rendezvous = source.open(variables, settings.timeout())) {
      return join(settings, rendezvous).communicator();
    } catch (IOException e) {
      throw new TuttiException("Cannot join the job: " + e, e);
    }
  }

  /** Meets the other ranks, and returns the group of them all. */
  static Group join(Settings settings, Rendezvous rendezvous) throws IOException {
    boolean shares = rendezvous.size() > 1 && settings.nativeCalls() && Linux.available();
    SharedHeap heap = shares ? SharedHeap.create() : SharedHeap.NONE;
    try (Arena arena = Arena.ofConfined()) {
      long probeAddress = arena.allocateFrom(JAVA_LONG, Host.pid()).address();
      Member own =
          new Member(
              settings.shared(),
              Host.name(),
              Host.pidSpace(),
              Host.pid(),
              Host.cores(),
              heap.name(),
              probeAddress);
      List<Member> members = new ArrayList<>();
      for (byte[] hello : rendezvous.allGather(own.encode())) {
        members.add(Member.decode(hello, members.size(), own, rendezvous.rank()));
      }
      Job job = new Job(settings, rendezvous.rank(), members, heap, probe(members, rendezvous));
      Group world = Group.form(job, rendezvous, IntStream.range(0, members.size()).toArray(), null);
      if (job.rank == 0) {
        Advice.give(
            job.canMap() || (members.size() == 1 && settings.nativeCalls() && Linux.available()));
      }
      return world;
    } catch (IOException | RuntimeException | Error e) {
      heap.release();
      throw e;
    }
  }

  /** Each rank tries to reach the next. What all can do to their neighbour, any can do to any. */
  private static int probe(List<Member> members, Rendezvous rendezvous) throws IOException {
    Member own = members.get(rendezvous.rank());
    Member next = members.get((rendezvous.rank() + 1) % members.size());
    int found = 0;
    if (!own.heapName().isEmpty() && own.pidSpace().equals(next.pidSpace())) {
      found = (next.canBeMapped() ? MAPS : 0) | (next.canBePulled() ? PULLS : 0);
    }
    for (byte[] each : rendezvous.allGather(new byte[] {(byte) found})) {
      found &= each[0];
    }
    return found;
  }

  Settings settings() {
    return settings;
  }

  int rank() {
    return rank;
  }

  Member member(int jobRank) {
    return members.get(jobRank);
  }

  SharedHeap heap() {
    return heap;
  }

  /**
   * Returns whether all of this host's ranks make native calls, and can map each other's memfds.
   */
  boolean canMap() {
    return (abilities & MAPS) != 0;
  }

  boolean canPull() {
    return (abilities & PULLS) != 0;
  }

  double ranksPerCore() {
    return ranksPerCore;
  }

  List<Group> groups() {
    return List.copyOf(groups);
  }

  void opened(Group group) {
    groups.add(group);
  }

  synchronized void closed(Group group) {
    if (groups.remove(group) && groups.isEmpty()) {
      heap.release();
    }
  }
}
