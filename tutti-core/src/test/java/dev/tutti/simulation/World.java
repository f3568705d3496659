package dev.tutti.simulation;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One run: a job's processes, the groups that they form, and the journal of what they did. */
final class World {
  /** Every fault is over, and every timeout has passed in turn, long before this. */
  private static final long DEADLINE_NANOS = 120 * Scheduler.SECOND;

  private record Note(long atNanos, Object who, Object what) {
    @Override
    public String toString() {
      return "%14.6f ms  %s: %s".formatted(atNanos / 1e6, who, what);
    }
  }

  final Scenario scenario;
  final Scheduler scheduler;
  final Arena arena;
  final Judge judge;
  final List<Machine> machines = new ArrayList<>();
  final List<Task> tasks = new ArrayList<>();

  private final long seed;
  private final Map<Long, Venue> venues = new HashMap<>();
  private final List<Note> journal = new ArrayList<>();
  private final Set<String> marks = new HashSet<>();

  /** For each host, until when nothing gets to it or from it. */
  private final long[] cutUntilNanos;

  private long groupIds;

  World(long seed, Arena arena) {
    this.seed = seed;
    this.arena = arena;
    SplittableRandom random = new SplittableRandom(seed);
    scenario = new Scenario(random);
    scheduler = new Scheduler(random.split());
    judge = new Judge(this);
    cutUntilNanos = new long[scenario.ranks];
  }

  Report run() {
    Hooks.world = this;
    String violation = null;
    try {
      start();
      if (!scheduler.runUntil(this::haveAllEnded, DEADLINE_NANOS)) {
        throw new AssertionError("a hang of " + machines.stream().filter(Machine::runs).toList());
      }
      judge.conclude();
    } catch (RuntimeException | Error thrown) {
      violation = thrown instanceof AssertionError ? thrown.getMessage() : thrown.toString();
      StringWriter trace = new StringWriter();
      thrown.printStackTrace(new PrintWriter(trace));
      note("the simulator", trace);
    }
    List<Note> notes = List.copyOf(journal);
    Report report =
        new Report(seed, violation, scheduler.digest(), Set.copyOf(marks), () -> story(notes));
    if (report.passed() && scenario.memory == Scenario.Memory.MAPPED) {
      unmap();
    }
    return report;
  }

  private void start() {
    for (int rank = 0; rank < scenario.ranks; rank++) {
      machines.add(new Machine(this, rank));
    }
    Venue everyone = venue(newGroupId(), IntStream.range(0, scenario.ranks).toArray(), null);
    machines.forEach(machine -> machine.start(new Member(machine, everyone)));
  }

  private boolean haveAllEnded() {
    for (Machine machine : machines) {
      if (machine.runs()) {
        return false;
      }
    }
    return true;
  }

  /** The mappings are real, so even the dead are run on until they have let go of theirs. */
  private void unmap() {
    judge.retire();
    scheduler.runUntil(() -> machines.stream().allMatch(Machine::hasExited), Long.MAX_VALUE);
    machines.forEach(Machine::releaseHeap);
  }

  long newGroupId() {
    return ++groupIds;
  }

  /** Returns what a group's members share. The first to ask makes it. */
  Venue venue(long id, int[] jobRanks, Venue parent) {
    return venues.computeIfAbsent(id, _ -> new Venue(this, id, jobRanks, parent));
  }

  void cutOff(int host, long nanos) {
    cutUntilNanos[host] = Math.max(cutUntilNanos[host], scheduler.now() + nanos);
  }

  /** Returns when something that one process sends now gets to another. */
  long arrivalNanos(Machine from, Machine to) {
    long open = Math.max(cutUntilNanos[from.host], cutUntilNanos[to.host]);
    return Math.max(scheduler.now(), open) + 1 + scheduler.random.nextLong(scenario.latencyNanos);
  }

  /** Adds to the journal. Nothing is put into words unless the story is asked for. */
  void note(Object who, Object what) {
    journal.add(new Note(scheduler.now(), who, what));
  }

  void mark(String rareThing) {
    marks.add(rareThing);
  }

  private String story(List<Note> notes) {
    return notes.stream()
        .map(Note::toString)
        .collect(Collectors.joining("\n", scenario + "\n", ""));
  }
}
