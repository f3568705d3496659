package dev.tutti.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.tutti.Communicator;
import dev.tutti.TuttiException;
import dev.tutti.bootstrap.Rendezvous;
import dev.tutti.bootstrap.RendezvousSource;
import dev.tutti.config.Variables;
import dev.tutti.device.DeviceSettings;
import dev.tutti.device.LaunchOrder;
import dev.tutti.memory.SharedHeap;
import dev.tutti.net.Transport;
import dev.tutti.os.Host;
import dev.tutti.os.Linux;
import dev.tutti.os.Place;
import dev.tutti.schedule.Topology;
import dev.tutti.trace.Monitor;
import dev.tutti.trace.TraceSettings;
import dev.tutti.transport.remote.RemoteNode;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One rank's part in a job: what its groups share. It ends when the last of them is closed. */
public final class Job {
  final @Nullable Monitor monitor;

  private final Settings settings;
  private final LaunchOrder launchOrder = new LaunchOrder();
  private final int rank;
  private final List<Member> members;
  private final SharedHeap heap;
  private final Locality locality;
  private final double ranksPerCore;
  private final boolean crowded;
  private final Set<Group> groups = ConcurrentHashMap.newKeySet();
  private final Thread exitHook =
      Thread.ofPlatform().inheritInheritableThreadLocals(false).unstarted(this::announceExit);
  private @Nullable RemoteNode node;

  private Job(
      Settings settings, int rank, List<Member> members, SharedHeap heap, Locality locality) {
    this.settings = settings;
    this.rank = rank;
    this.members = members;
    this.heap = heap;
    this.locality = locality;
    monitor = GroupTracing.monitorOf(settings, rank);
    Map<String, Double> ranksPerCoreByKernel = new HashMap<>();
    members.stream()
        .collect(Collectors.groupingBy(member -> member.place().kernel()))
        .forEach((kernel, sharers) -> ranksPerCoreByKernel.put(kernel, ranksPerCore(sharers)));
    ranksPerCore = Collections.max(ranksPerCoreByKernel.values());
    crowded = ranksPerCoreByKernel.getOrDefault(members.get(rank).place().kernel(), 1.0) > 1;
  }

  private static double ranksPerCore(List<Member> sharers) {
    BitSet cores = new BitSet();
    sharers.forEach(member -> cores.or(member.cores()));
    double most = (double) sharers.size() / cores.cardinality();
    // Processes that share their ids are taken to share their container's quota too.
    for (List<Member> contained :
        sharers.stream()
            .collect(Collectors.groupingBy(each -> each.place().processes()))
            .values()) {
      most = Math.max(most, (double) contained.size() / contained.getFirst().quota());
    }
    return Math.max(1, most);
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
    boolean nativeCalls = settings.nativeCalls() && Linux.available();
    SharedHeap heap = nativeCalls ? SharedHeap.create() : SharedHeap.NONE;
    Job job = null;
    try (Arena arena = Arena.ofConfined()) {
      List<Member> members =
          introduce(settings, rendezvous, heap, arena.allocateFrom(JAVA_LONG, Host.pid()));
      job =
          new Job(settings, rendezvous.rank(), members, heap, Locality.prove(members, rendezvous));
      int[] everyone = IntStream.range(0, members.size()).toArray();
      job.startNetwork(rendezvous, job.topologyOf(everyone));
      Group world = new Formation(job, job.rank, everyone, everyone).form(rendezvous);
      GroupTracing.checkClocks(world);
      job.watchForExit();
      if (job.rank == 0) {
        Advice.give(job.canMap(), settings.preferences().tuning(), job.topologyOf(everyone));
      }
      return world;
    } catch (IOException | RuntimeException | Error e) {
      if (job != null) {
        job.end(0);
      } else {
        heap.release();
      }
      throw e;
    }
  }

  private static List<Member> introduce(
      Settings settings, Rendezvous rendezvous, SharedHeap heap, MemorySegment probe)
      throws IOException {
    Map<String, String> shared = settings.shared();
    shared.put("TUTTI_TRACE", TraceSettings.of(settings.variables()).records() ? "on" : "off");
    Member own =
        new Member(
            Host.name(),
            settings.rack(),
            Place.ofThisProcess().inPart(rendezvous.rank() % settings.simulatedHosts()),
            Host.pid(),
            Host.cores(),
            Host.quota(),
            heap.name(),
            probe.address());
    List<Member> members = new ArrayList<>();
    for (byte[] hello : rendezvous.allGather(own.encode(shared))) {
      members.add(Member.decode(hello, members.size(), shared, rendezvous.rank()));
    }
    return members;
  }

  private void startNetwork(Rendezvous rendezvous, Topology topology) throws IOException {
    if (topology.hosts() == 1) {
      return;
    }
    int contact = topology.counterpartOnNextHost(rank);
    if (settings.betweenHosts() == Transport.SHM) {
      throw new TuttiException(
          "TUTTI_TRANSPORTS allows only shm, but rank %d on %s shares no memory with rank %d on %s. Allow tcp too."
              .formatted(rank, member(rank).host(), contact, member(contact).host()));
    }
    node = NetworkSetup.start(settings, members, rendezvous, contact);
  }

  /** Returns where some ranks are. Without shared memory, each counts as a host of its own. */
  Topology topologyOf(int[] jobRanks) {
    IntUnaryOperator hostOf = settings.prefersSharedMemory() ? locality::leaderOf : each -> each;
    int[] hosts = Arrays.stream(jobRanks).map(hostOf).toArray();
    return Topology.of(hosts, host -> member(host).rack());
  }

  DeviceSettings deviceSettings() {
    return new DeviceSettings(
        settings.variables(), settings.preferences().reproducible(), launchOrder);
  }

  Settings settings() {
    return settings;
  }

  Member member(int jobRank) {
    return members.get(jobRank);
  }

  SharedHeap heap() {
    return heap;
  }

  Locality locality() {
    return locality;
  }

  RemoteNode node() {
    return requireNonNull(node);
  }

  boolean canMap() {
    return locality.canMap(rank);
  }

  boolean canPull() {
    return locality.canPull(rank);
  }

  /** Returns the most ranks that share a core on any machine. */
  double ranksPerCore() {
    return ranksPerCore;
  }

  boolean isCrowded() {
    return crowded;
  }

  List<Group> groups() {
    return List.copyOf(groups);
  }

  void opened(Group group) {
    groups.add(group);
  }

  synchronized void closed(Group group, long graceNanos) {
    if (groups.remove(group) && groups.isEmpty()) {
      end(graceNanos);
    }
  }

  private void end(long graceNanos) {
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException exiting) {
      // The hook is running, or has.
    }
    heap.release();
    if (node != null) {
      node.close(graceNanos);
    }
    locality.close();
  }

  private void watchForExit() {
    try {
      Runtime.getRuntime().addShutdownHook(exitHook);
    } catch (IllegalStateException exiting) {
      announceExit();
    }
  }

  /** A program that ends without closing has not crashed. Its other hooks may still make calls. */
  private synchronized void announceExit() {
    groups.forEach(group -> group.roster.announceExit());
    if (node != null && !groups.isEmpty()) {
      node.announceExit();
    }
  }
}
