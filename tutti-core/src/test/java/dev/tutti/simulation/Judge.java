package dev.tutti.simulation;

import dev.tutti.MismatchException;
import dev.tutti.PeerFailedException;
import dev.tutti.TuttiException;
import dev.tutti.TuttiTimeoutException;
import dev.tutti.simulation.Fault.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Knows what really happened, and holds each rank's errors and groups against it. */
final class Judge {
  /** How soon the survivors must hear of a death or an abort. */
  private static final long NEWS_NANOS = Scheduler.SECOND;

  private record Strike(Fault fault, Member victim, long atNanos) {
    boolean is(Kind kind) {
      return fault.kind() == kind;
    }
  }

  private final World world;
  private final List<Strike> strikes = new ArrayList<>();
  private final Map<Member, TuttiException> errors = new HashMap<>();
  private final List<Venue> successors = new ArrayList<>();
  private final List<Machine> leftOut = new ArrayList<>();
  private boolean retired;

  Judge(World world) {
    this.world = world;
  }

  /** Stops judging, once the run is over. */
  void retire() {
    retired = true;
  }

  void check(Runnable check) {
    if (!retired) {
      check.run();
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void require(boolean holds, String format, Object... values) {
    if (!holds && !retired) {
      throw new AssertionError(format.formatted(values));
    }
  }

  void struck(Member victim, Fault fault) {
    world.note(victim, fault);
    strikes.add(new Strike(fault, victim, world.scheduler.now()));
  }

  private boolean any(Predicate<Strike> test) {
    return strikes.stream().anyMatch(test);
  }

  private boolean hadOutage() {
    return any(strike -> strike.fault().isOutage());
  }

  /** Returns the fault that has struck, if just one has. */
  private Strike only(Kind kind) {
    return strikes.size() == 1 && strikes.getFirst().is(kind) ? strikes.getFirst() : null;
  }

  /** Hears of an error from a call or from closing. */
  void failed(Member member, TuttiException error) {
    world.note(member, error);
    world.mark(error.getClass().getSimpleName());
    TuttiException earlier = errors.putIfAbsent(member, error);
    require(
        earlier == null || earlier.getMessage().equals(error.getMessage()),
        "%s got two different errors",
        member);
    require(isDeserved(member.venue, error), "a wrong error: %s got %s", member, error);
    for (Kind kind : List.of(Kind.DEATH, Kind.ABORT)) {
      Strike strike = only(kind);
      require(
          strike == null || world.scheduler.now() - strike.atNanos() <= NEWS_NANOS,
          "a late error: %s got %s",
          member,
          error);
    }
  }

  private boolean isDeserved(Venue group, TuttiException error) {
    return switch (error) {
      case MismatchException _ ->
          any(strike -> strike.fault().isMistake() && strike.victim().venue == group);
      case PeerFailedException _ when error.getMessage().startsWith("Every other rank") ->
          IntStream.range(0, group.topology.ranks())
              .anyMatch(rank -> mayBlame(group, group.machine(rank)));
      case PeerFailedException failure -> mayBlame(group, group.machine(failure.rank()));
      case TuttiTimeoutException timeout -> mayTimeOut(group, timeout.absentRanks());
      default -> false;
    };
  }

  private boolean mayBlame(Venue group, Machine blamed) {
    // A rank that ends during an outage may be unable to get its last words through.
    return blamed.isDead()
        || leftOut.contains(blamed)
        || (blamed.hasEnded() && hadOutage())
        || any(
            strike ->
                strike.victim().machine == blamed
                    && (strike.is(Kind.INTERRUPT)
                        || (strike.victim().venue == group
                            && (strike.is(Kind.ABORT) || strike.is(Kind.EARLY_CLOSE)))));
  }

  private boolean mayTimeOut(Venue group, int[] absent) {
    Strike pause = only(Kind.PAUSE);
    // A rank that waits for a message can only name the sender, who may be waiting in turn.
    if (pause != null && !world.scenario.hasMessages()) {
      int paused = group.fromJob(pause.fault().victim());
      return hadOutage() && Arrays.stream(absent).anyMatch(rank -> rank == paused);
    }
    // Nobody knows who was to send the message that a receive from any rank waits for.
    return hadOutage()
        || (any(strike -> strike.is(Kind.EARLY_CLOSE)) && world.scenario.hasMessages());
  }

  void shrank(Member old, Member survivor) {
    world.note(old, survivor);
    world.mark(old.venue.parent == null ? "shrink" : "second shrink");
    successors.add(survivor.venue);
  }

  void failedToShrink(Member old, TuttiException error) {
    world.note(old, error);
    world.mark("failed shrink");
    leftOut.add(old.machine);
    // Across hosts, a rank that ended before it was first called may as well be cut off.
    boolean lacksMajority =
        error instanceof TuttiTimeoutException timeout
            && Arrays.stream(timeout.absentRanks()).allMatch(rank -> isOutOfSight(old, rank));
    require(hadOutage() || lacksMajority, "a wrong error: %s could not shrink: %s", old, error);
  }

  private static boolean isOutOfSight(Member from, int rank) {
    Machine other = from.venue.machine(rank);
    return from.venue.topology.hosts() > 1
        && (other.hasEnded()
            || from.venue.members.stream().anyMatch(each -> each.rank == rank && each.isClosed()));
  }

  /** Judges what can only be told once every rank has ended. */
  void conclude() {
    Strike wrongCall = only(Kind.WRONG_CALL);
    if (wrongCall != null) {
      for (Member member : wrongCall.victim().venue.members) {
        require(errors.containsKey(member), "a silent mismatch: %s never heard of it", member);
      }
    }
    // A rank that was left out as it decided gets a group that the rest never join, and that fails.
    Map<Venue, Venue> joinedByAll = new HashMap<>();
    for (Venue group : successors) {
      if (Collections.frequency(successors, group) == group.topology.ranks()) {
        Venue rival = joinedByAll.put(group.parent, group);
        require(rival == null || rival == group, "a split job: %s and %s went on", rival, group);
      }
    }
  }
}
