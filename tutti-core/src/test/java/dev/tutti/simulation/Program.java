package dev.tutti.simulation;

import static dev.tutti.simulation.Scenario.TIMEOUT_NANOS;

import dev.tutti.Span;
import dev.tutti.TuttiException;
import dev.tutti.Work;
import dev.tutti.control.Election;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * What one rank's main thread does: the steps, and after a failure perhaps a shrink and a rerun.
 */
final class Program {
  private static final int MAX_SHRINKS = 2;

  private record Pending(Step.Started started, List<Span> spans) {}

  private final Machine machine;
  private final World world;
  private final SplittableRandom random;
  private final List<Pending> pending = new ArrayList<>();

  Program(Machine machine) {
    this.machine = machine;
    world = machine.world;
    random = world.scheduler.random;
  }

  void run() {
    for (int shrinks = 0; machine.member != null; shrinks++) {
      Member member = machine.member;
      Member survivor = null;
      try {
        runSteps(member, shrinks == 0);
      } catch (TuttiException failure) {
        world.judge.failed(member, failure);
        abandonPending(member);
        Task.current.clearInterrupt();
        survivor = world.scenario.shrinks && shrinks < MAX_SHRINKS ? shrink(member, shrinks) : null;
      }
      close(member);
      if (survivor == null) {
        return;
      }
      machine.member = survivor;
    }
  }

  private void runSteps(Member member, boolean mayErr) {
    List<Step> steps = world.scenario.program;
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      Fault mistake = mayErr ? mistakeAt(index) : null;
      if (mistake != null && mistake.kind() == Fault.Kind.EARLY_CLOSE) {
        finishPending(0);
        world.judge.struck(member, mistake);
        return;
      }
      if (mistake != null && step instanceof CollectiveCall call) {
        step = call.mistaken(random);
        world.judge.struck(member, mistake);
      }
      runStep(member, step);
    }
    finishPending(0);
  }

  private Fault mistakeAt(int index) {
    for (Fault fault : world.scenario.faults) {
      if (fault.isMistake()
          && fault.victim() == machine.jobRank
          && fault.after() % world.scenario.program.size() == index) {
        return fault;
      }
    }
    return null;
  }

  private void runStep(Member member, Step step) {
    if (random.nextInt(4) == 0) {
      Task.current.pass(Scheduler.anyScale(random, 5 * Scheduler.MILLISECOND));
    }
    boolean blocking = random.nextInt(4) > 0;
    world.note(member, blocking ? step : List.of("not blocking", step));
    Pending call = new Pending(step.start(member, blocking), machine.takeSpans());
    if (call.started().work() == null) {
      finish(call);
    } else {
      pending.add(call);
    }
    finishPending(random.nextInt(3));
  }

  private void finishPending(int mostLeft) {
    while (pending.size() > mostLeft) {
      Pending call = pending.get(random.nextInt(pending.size()));
      await(call.started().work());
      pending.remove(call);
      finish(call);
    }
  }

  private void await(Work work) {
    switch (random.nextInt(world.scenario.onlyRingsWake ? 4 : 5)) {
      case 0 -> pollUntil(work::isDone);
      case 1 -> {
        CompletableFuture<Void> future = work.toFuture();
        pollUntil(future::isDone);
      }
      case 4 -> work.await(Duration.ofNanos(Scheduler.anyScale(random, Scheduler.MILLISECOND)));
      default -> {}
    }
    work.await();
  }

  private static void pollUntil(BooleanSupplier done) {
    for (long napNanos = 10 * Scheduler.MICROSECOND;
        !done.getAsBoolean();
        napNanos += napNanos / 2) {
      napNanos = Math.min(napNanos, 20 * Scheduler.MILLISECOND);
      Task.current.pass(napNanos);
    }
  }

  private void finish(Pending call) {
    world.judge.check(call.started().check());
    overwrite(call.spans());
  }

  /** Once a call is over its memory is the caller's, and a peer that still reads it goes wrong. */
  private static void overwrite(List<Span> spans) {
    spans.forEach(span -> span.segment().fill((byte) -1));
  }

  /** Every call that was under way must end too, one way or the other. */
  private void abandonPending(Member member) {
    overwrite(machine.takeSpans());
    for (Pending call : pending) {
      try {
        call.started().work().await();
        finish(call);
      } catch (TuttiException failure) {
        world.judge.failed(member, failure);
        overwrite(call.spans());
      }
    }
    pending.clear();
  }

  private Member shrink(Member old, int shrinksBefore) {
    if (shrinksBefore == 0) {
      machine.arm(true);
    }
    Candidates candidates = new Candidates(old, new ArrayList<>());
    Member chosen = null;
    try {
      chosen = old.engine.runFailed(candidates::elect);
      world.judge.shrank(old, chosen);
    } catch (TuttiException failure) {
      world.judge.failedToShrink(old, failure);
    }
    candidates.built().remove(chosen);
    candidates.built().forEach(Member::disconnect);
    return chosen;
  }

  private void close(Member member) {
    try {
      member.close();
      world.note(member, "has closed");
    } catch (TuttiException failure) {
      world.judge.failed(member, failure);
    }
  }

  /** The groups that a rank builds while the survivors agree. The first member names each. */
  private record Candidates(Member old, List<Member> built) implements Election.Builder<Member> {
    Member elect() {
      Election<Member> election = new Election<>(old, old.rank, new int[0], this, TIMEOUT_NANOS);
      List<Member> chosen = new ArrayList<>();
      pollUntil(() -> chosen.add(advance(election)) && chosen.getLast() != null);
      return chosen.getLast();
    }

    private static Member advance(Election<Member> election) {
      try {
        return election.advance(Hooks.nanoTime());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public String offer(int[] survivors) {
      return Long.toString(old.machine.world.newGroupId());
    }

    @Override
    public Member build(int[] survivors, List<String> offers) {
      int[] jobRanks = Arrays.stream(survivors).map(old.venue::inJob).toArray();
      Venue venue = old.machine.world.venue(Long.parseLong(offers.getFirst()), jobRanks, old.venue);
      built.add(new Member(old.machine, venue));
      return built.getLast();
    }
  }
}
